const escapeHtml = (text) => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

export function renderDigest({ name }, { week, titles }) {
  const lines = titles.length > 0 ? titles : ['A quiet week.'];
  const items = lines.map((line) => `<li>${escapeHtml(line)}</li>`);
  return {
    subject: `Your week from ${week}`,
    text: [`Hello ${name},`, '', ...lines.map((line) => `- ${line}`)].join('\n'),
    html: `<p>Hello ${escapeHtml(name)},</p><ul>${items.join('')}</ul>`,
  };
}
