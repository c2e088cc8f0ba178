// The one stylesheet. It is inlined, and the content security policy allows it by its hash.
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --sunk: #f8f9fb; --line: #e1e4ea; --edge: #8b93a3;
  --text: #1a202c; --quiet: #5b6577; --link: #2554c7; --on-solid: #fff;
  --good: #13713f; --good-wash: #e3f5ea; --good-bar: #5dbb8a;
  --warn: #855400; --warn-wash: #fdf1d6; --warn-bar: #f0b440;
  --bad: #b42330; --bad-wash: #fde9ea; --bad-bar: #d63b48;
  --plain: #4a5466; --plain-wash: #eceef3; --plain-bar: #b4bccb;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1218; --card: #171b23; --sunk: #13171e; --line: #2a303c; --edge: #667085;
    --text: #e3e7ee; --quiet: #98a2b4; --link: #8ab0ff; --on-solid: #0f1218;
    --good: #6fd6a0; --good-wash: #153023; --good-bar: #35916a;
    --warn: #f0c068; --warn-wash: #352a12; --warn-bar: #d9a23a;
    --bad: #ff949b; --bad-wash: #3b1c21; --bad-bar: #f0606b;
    --plain: #b4bccb; --plain-wash: #252b37; --plain-bar: #566074;
  }
}
.good { --tone: var(--good); --wash: var(--good-wash); --bar: var(--good-bar); }
.warn { --tone: var(--warn); --wash: var(--warn-wash); --bar: var(--warn-bar); }
.bad { --tone: var(--bad); --wash: var(--bad-wash); --bar: var(--bad-bar); }
.plain { --tone: var(--plain); --wash: var(--plain-wash); --bar: var(--plain-bar); }

* { box-sizing: border-box; }
body {
  margin: 0; background: var(--page); color: var(--text); overflow-wrap: anywhere;
  font: 0.875rem/1.5 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif;
}
h1, h2, p, dl, dd, pre, figure { margin: 0; }
h1 { font-size: 1.3rem; font-weight: 600; letter-spacing: -0.01em; }
h2 { font-size: 0.9rem; font-weight: 600; }
a { color: var(--link); text-decoration: none; }
a:hover, p a, .notice a { text-decoration: underline; }
code, pre, textarea { font: 0.8rem/1.6 var(--mono); unicode-bidi: isolate; }
pre { white-space: pre-wrap; }
time { white-space: nowrap; font-variant-numeric: tabular-nums; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
[tabindex="-1"]:focus-visible { outline: none; }
.quiet { color: var(--quiet); font-weight: 400; }
.skip:not(:focus) { position: absolute; clip-path: inset(50%); }
.skip:focus { position: absolute; margin: 6px; padding: 8px 12px; background: var(--card); }

.top { background: var(--card); border-bottom: 1px solid var(--line); }
.top > div, main, footer { max-width: 76rem; margin: 0 auto; padding: 0 24px; }
.top > div { display: flex; flex-wrap: wrap; align-items: center; gap: 0 28px; }
.brand { display: flex; align-items: center; gap: 8px; padding: 12px 0; font-weight: 600; }
.top nav { display: flex; gap: 20px; }
.top nav a { padding: 14px 0 12px; border-bottom: 2px solid transparent; color: var(--quiet); }
.top nav a:hover, .top nav [aria-current] { color: var(--text); text-decoration: none; }
.top nav [aria-current] { border-color: var(--link); }
.who { margin-left: auto; color: var(--quiet); }
main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; padding-top: 22px; }
footer { padding-block: 18px 28px; color: var(--quiet); font-size: 0.78rem; }
.heading, .row { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; }
.heading { justify-content: space-between; min-height: 34px; }

.card, .tile { background: var(--card); border: 1px solid var(--line); border-radius: 8px; }
.card { overflow-x: auto; }
.card > header {
  display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between;
  gap: 6px 16px; min-height: 44px; padding: 7px 16px;
}
.card > header + *, .card > * + .inset, .card > * + table { border-top: 1px solid var(--line); }
.inset { display: grid; grid-template-columns: minmax(0, 1fr); gap: 12px; padding: 14px 16px; }
.empty { padding: 26px 16px; color: var(--quiet); text-align: center; }
.halves { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 26rem), 1fr)); align-items: start; gap: 16px; }
.tiles { display: flex; flex-wrap: wrap; gap: 12px; }
.tile { flex: 1 1 9rem; padding: 11px 16px; }
.tile dt { color: var(--quiet); }
.tile dd { color: var(--tone); font-size: 1.5rem; font-weight: 600; line-height: 1.3; }
.tile a { color: inherit; }
.badge {
  padding: 2px 8px; border-radius: 10px; background: var(--wash); color: var(--tone);
  font-size: 0.75rem; font-weight: 500; letter-spacing: 0; white-space: nowrap; vertical-align: 1px;
}
h1 .badge { vertical-align: 3px; }
.notice { padding: 10px 14px; border-left: 3px solid var(--bar); border-radius: 4px; background: var(--wash); }
.notice > * + * { margin-top: 6px; }
.notice ul { margin-bottom: 0; padding-left: 20px; }
.pair { display: inline-block; margin-right: 8px; }
.chip { padding: 2px 10px; border: 1px solid var(--line); border-radius: 14px; background: var(--card); color: inherit; }

table { width: 100%; border-collapse: collapse; }
th, td { padding: 8px 10px; text-align: left; vertical-align: baseline; }
th { background: var(--sunk); color: var(--quiet); font-size: 0.75rem; font-weight: 500; white-space: nowrap; }
td { border-top: 1px solid var(--line); }
tr > :first-child { padding-left: 16px; }
tr > :last-child { padding-right: 16px; }
tbody tr:hover { background: var(--sunk); }
.number { text-align: right; font-variant-numeric: tabular-nums; }
.number, .short { white-space: nowrap; }
.short { width: 1%; }
/* Text may break anywhere, which would let a crowded table squeeze a column to one character. */
td:not(.number, .short) { min-width: 9rem; }
.age small { display: block; font-size: 0.72rem; }
.facts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 28rem), 1fr)); gap: 6px 24px; padding: 14px 16px; }
.facts div { display: grid; grid-template-columns: 7.5rem minmax(0, 1fr); align-items: baseline; }
.facts dt { color: var(--quiet); }

.button, input, select, textarea {
  padding: 5px 12px; border: 1px solid var(--edge); border-radius: 6px; background: var(--card); color: var(--text);
}
.button, input, select { max-width: 100%; min-height: 33px; font: inherit; }
input[type="radio"] { min-height: 0; margin: 0 6px 0 0; vertical-align: -2px; }
legend { margin-bottom: 4px; padding: 0; }
textarea { width: 100%; padding: 10px 12px; resize: vertical; }
.button { display: inline-block; border-color: var(--plain-bar); font-weight: 500; cursor: pointer; }
.button:hover { filter: brightness(0.95); text-decoration: none; }
.button.primary { border-color: var(--link); background: var(--link); color: var(--on-solid); }
.button.danger { color: var(--bad); }
button.danger.button { border-color: var(--bad); background: var(--bad); color: var(--on-solid); }
.fields { display: flex; flex-wrap: wrap; align-items: end; gap: 10px; }
.field { display: grid; grid-template-columns: minmax(0, 1fr); gap: 3px; }
.field > span, legend { color: var(--quiet); font-size: 0.78rem; }
.field.wide { flex: 1 1 14rem; }
fieldset { display: grid; gap: 4px; margin: 0; padding: 0; border: 0; }
.tabs { display: flex; flex-wrap: wrap; gap: 2px; }
.tabs a { padding: 3px 10px; border-radius: 6px; color: var(--quiet); }
.tabs [aria-current] { background: var(--plain-wash); color: var(--text); }
progress { width: 100%; accent-color: var(--link); }
summary { padding: 8px 16px; color: var(--quiet); cursor: pointer; outline-offset: -2px; }
details { border-top: 1px solid var(--line); }

.plot { padding: 12px 16px 6px; }
.plot > svg { display: block; width: calc(100% - 44px); height: 190px; margin-left: 44px; overflow: visible; }
.plot line { stroke: var(--line); }
.plot text { fill: var(--quiet); font-size: 11px; }
.plot rect { fill: var(--bar, transparent); }
.plot g:hover { opacity: 0.7; }
.plot figcaption { display: flex; flex-wrap: wrap; gap: 2px 18px; margin-bottom: 10px; }
.swatch { display: inline-block; width: 9px; height: 9px; margin-right: 6px; border-radius: 2px; background: var(--bar); }

.source { padding: 10px 0; background: var(--sunk); }
.source > span { display: block; padding: 0 16px; }
.source .faulty:last-child { margin-top: 6px; padding-block: 2px; }
.source .faulty { background: var(--bad-wash); box-shadow: inset 3px 0 var(--bad-bar); }
.source .key { color: var(--link); }
mark { padding: 1px 2px; border-radius: 3px; background: var(--bad); color: var(--on-solid); }
.fault { color: var(--bad); font-family: system-ui, sans-serif; font-weight: 600; }
.escape { border-radius: 3px; background: var(--warn-wash); color: var(--warn); }
.source i { color: var(--quiet); font-family: system-ui, sans-serif; }

@media (max-width: 56rem) {
  .top > div, main, footer { padding-inline: 12px; }
  .top nav { order: 1; width: 100%; }
  .top nav a { padding-top: 6px; }
  thead, .blank { display: none; }
  table, tbody { display: block; }
  tbody tr { display: flex; flex-wrap: wrap; align-items: baseline; gap: 2px 12px; padding: 9px 16px; }
  tbody tr + tr { border-top: 1px solid var(--line); }
  tr > td[class] { width: auto; min-width: 0; padding: 0; border: 0; text-align: left; white-space: normal; }
  [data-label]::before { content: attr(data-label) " "; color: var(--quiet); }
  td.number { font-size: 0.8rem; }
  .age small { display: inline; }
  .age time, .notice time { white-space: normal; }
  .facts div { grid-template-columns: 5.5rem minmax(0, 1fr); }
  .facts time { display: inline-block; white-space: normal; }
  .plot .minor { display: none; }
  .field { flex: 1 1 9rem; }
  input, select, textarea { min-height: 36px; font-size: 1rem; }
}
`;
