export function setting(name) {
  if (process.env[name]) return process.env[name];
  console.error(`Set ${name}.`);
  process.exit(2);
}
