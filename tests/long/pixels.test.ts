/** The pixel judge of `npm test`, on 2,000 layouts. */
import '../page/pixels.test.js';
