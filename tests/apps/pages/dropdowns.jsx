import { Autocomplete, MenuItem, TextField } from '@mui/material';
import * as Radix from '@radix-ui/react-select';
import { useState } from 'react';
import { createRoot } from 'react-dom/client';
import ReactSelect from 'react-select';
import AsyncSelect from 'react-select/async';
import { PORTS, report } from './ports.js';

const options = PORTS.map((label) => ({ label, value: label.toLowerCase() }));
const labels = (choice) => [choice].flat().map(({ label }) => label);
const search = (text) =>
  new Promise((resolve) =>
    setTimeout(
      resolve,
      200,
      options.filter(({ label }) => label.startsWith(text)),
    ),
  );

function MuiSelect({ label, multiple }) {
  const [value, setValue] = useState(multiple ? ['Bergen'] : '');
  const onChange = ({ target }) => {
    setValue(target.value);
    report(label, target.value);
  };
  return (
    <TextField select fullWidth label={label} value={value} onChange={onChange} slotProps={{ select: { multiple } }}>
      {PORTS.map((port) => (
        <MenuItem key={port} value={port}>
          {port}
        </MenuItem>
      ))}
    </TextField>
  );
}

function MuiAutocomplete({ label, multiple }) {
  return (
    <Autocomplete
      multiple={multiple}
      defaultValue={multiple ? ['Bergen'] : null}
      options={PORTS}
      onChange={(_, value) => report(label, value)}
      renderInput={(props) => <TextField {...props} label={label} />}
    />
  );
}

function Select({ label, as: Kind = ReactSelect, ...props }) {
  return <Kind aria-label={label} options={options} onChange={(choice) => report(label, labels(choice))} {...props} />;
}

function RadixSelect({ label }) {
  return (
    <Radix.Root name="port" onValueChange={(value) => report(label, value)}>
      <Radix.Trigger aria-label={label}>
        <Radix.Value placeholder="Pick one" />
      </Radix.Trigger>
      <Radix.Portal>
        <Radix.Content style={{ background: 'white', zIndex: 9 }}>
          <Radix.Viewport>
            {PORTS.map((port) => (
              <Radix.Item key={port} value={port}>
                <Radix.ItemText>{port}</Radix.ItemText>
              </Radix.Item>
            ))}
          </Radix.Viewport>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

createRoot(document.querySelector('#app')).render(
  <form style={{ display: 'grid', gap: 12, width: 400 }}>
    <MuiSelect label="MUI select" />
    <MuiSelect label="MUI multiple" multiple />
    <MuiAutocomplete label="MUI autocomplete" />
    <MuiAutocomplete label="MUI tags" multiple />
    <Select label="react-select" />
    <Select label="react-select plain" isSearchable={false} />
    <Select label="react-select async" as={AsyncSelect} options={undefined} loadOptions={search} />
    <Select label="react-select tags" isMulti defaultValue={options.slice(0, 1)} />
    <RadixSelect label="Radix" />
  </form>,
);
