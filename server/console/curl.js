// A render call as a command for any POSIX shell.
/* exported curlCommand, parseRequest */

const shellQuote = text => `'${text.replace(/'/g, "'\\''")}'`;

const parseRequest = text => JSON.parse(text.replace(/^\ufeff/, ''));

// For printf's %b. A terminal would act on a pasted tab or escape even inside quotes.
function escapeControls(text) {
  const octal = byte => `\\0${byte.toString(8).padStart(3, '0')}`;
  return text.replace(/\\/g, '\\\\')
    .replace(/[^\n -~\u00a0-\uffff]/g, control => Array.from(new TextEncoder().encode(control), octal).join(''));
}

function outputFile(text) {
  try {
    const {output: {images = ['color'], format = 'png'} = {}} = parseRequest(text);
    if (images.length > 1)
      return 'out.json';
    return format === 'exr' || format[images[0]] === 'exr' ? 'out.exr' : 'out.png';
  } catch (error) {
    return 'out.png'; // the daemon will refuse this request, and nothing is written
  }
}

// The body goes through a pipe, since a program's argument cannot be longer than 128 KiB.
function curlCommand(url, text, needsToken) {
  const token = needsToken ? ' -H "Authorization: Bearer $GLISK_TOKEN"' : '';
  return `printf %b ${shellQuote(escapeControls(text))} |\n` +
    `  curl --fail --globoff${token} --data-binary @- ${shellQuote(url)} -o ${outputFile(text)}`;
}
