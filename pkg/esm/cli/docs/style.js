export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #fff; --panel: #f5f6f8; --text: #1b1f24; --quiet: #59616c; --line: #dadee3;
  --link: #0a58c2; --required: #9a4a00; --deprecated: #b3202c;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #14171b; --panel: #1d2127; --text: #e4e7eb; --quiet: #9ca5b0; --line: #333a43;
    --link: #7db4ff; --required: #f0b46e; --deprecated: #ff9199;
  }
}
body {
  margin: 0; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere;
}
header, nav, main { padding: 1rem; min-width: 0; }
main { max-width: 54rem; }
nav { background: var(--panel); max-height: 40vh; overflow-y: auto; }
h1 { margin: 0; font-size: 1.6rem; }
h2 { margin: 1.5rem 0 .5rem; font-size: .8rem; letter-spacing: .06em; text-transform: uppercase; color: var(--quiet); }
main > h2:first-child { margin-top: 0; }
h3 { margin: 0 0 .25rem; font-size: 1.25rem; }
h3 a { color: inherit; }
a { color: var(--link); text-decoration: none; }
a:hover, .type a { text-decoration: underline; }
p { margin: .15rem 0; }
ul { margin: 0; padding: 0; list-style: none; }
nav li { padding: .15rem 0; }
code, b { font: .9em ui-monospace, monospace; }
b { font-weight: 700; }
code { padding: .05em .3em; border-radius: 4px; background: var(--panel); }
small, dt, summary, .type, .rules { color: var(--quiet); font-weight: 400; }
.rules, .required, .deprecated, summary { font-size: .87rem; }
.required { color: var(--required); white-space: nowrap; }
.fields > li > :is(b, i, .type) { margin-right: .3em; }
.deprecated { color: var(--deprecated); }
.prose { white-space: pre-line; }
section { padding: 1.25rem 0 1.75rem; border-top: 2px solid var(--line); }
section:target > h3 { color: var(--link); }
dl { display: grid; grid-template-columns: 9rem 1fr; gap: .15rem .5rem; margin: .5rem 0; }
dd { margin: 0; }
summary { cursor: pointer; padding: .15rem 0; }
.version { margin-top: .75rem; }
.version > summary { padding: .4rem .6rem; border-radius: 6px; background: var(--panel); color: inherit; font-size: 1rem; font-weight: 600; }
.fields > li { padding: .4rem 0; border-top: 1px solid var(--line); }
.fields .fields { padding-left: min(1.25rem, 2.5vw); border-left: 2px solid var(--line); }
.fields .fields > li:first-child { border-top: 0; }
@media (min-width: 60rem) {
  body { display: grid; grid-template: auto 1fr / 19rem 1fr; column-gap: 1.5rem; }
  nav { grid-area: 1 / 1 / 3; position: sticky; top: 0; height: 100vh; max-height: none; box-sizing: border-box; }
}
`;
