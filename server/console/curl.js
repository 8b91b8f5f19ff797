// A render call as a command for any POSIX shell.
/* exported curlCommand */

const shellQuote = text => `'${text.replace(/'/g, "'\\''")}'`;

// For printf's %b. A terminal would act on a pasted tab or escape even inside quotes.
function escapeControls(text) {
  const octal = byte => `\\0${byte.toString(8).padStart(3, '0')}`;
  return text.replace(/\\/g, '\\\\')
    .replace(/[^\n -~\u00a0-\uffff]/g, control => Array.from(new TextEncoder().encode(control), octal).join(''));
}

// The body goes through a pipe, since a program's argument cannot be longer than 128 KiB.
function curlCommand(url, text, format, needsToken) {
  const token = needsToken ? ' -H "Authorization: Bearer $GLISK_TOKEN"' : '';
  const extension = new Map([['exr', 'exr'], ['jpeg', 'jpg'], ['webp', 'webp']]).get(format) || 'png';
  return `printf %b ${shellQuote(escapeControls(text))} |\n` +
    `  curl --fail --globoff${token} --data-binary @- ${shellQuote(url)} -o out.${extension}`;
}
