// Calls to the daemon that served the page.
/* exported service */

// Carries an RFC 9457 problem document.
class Refusal extends Error {
  constructor(problem) {
    super(problem.detail);
    this.problem = problem;
  }
}

async function problemOf(response) {
  if (response.headers.get('Content-Type') === 'application/problem+json')
    return response.json();
  const detail = 'This answer came from something between the browser and glisk, such as a proxy.';
  return {status: response.status, title: response.statusText, detail};
}

function imageFile(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++)
    bytes[i] = text.charCodeAt(i);
  const isPng = text.startsWith('\x89PNG');
  const url = URL.createObjectURL(new Blob([bytes], {type: isPng ? 'image/png' : 'image/x-exr'}));
  return {url, extension: isPng ? 'png' : 'exr'};
}

const service = {
  token: '', // kept nowhere else

  // A proxy may serve the page under a prefix, with or without a last slash.
  url: path => location.origin + location.pathname.replace(/\/?$/, '/') + path,

  async call(path, options = {}) {
    const headers = {Accept: 'application/json'};
    // A header is a string of bytes, and a token may be any UTF-8.
    if (this.token)
      headers.Authorization = `Bearer ${String.fromCharCode(...new TextEncoder().encode(this.token))}`;
    const response = await fetch(this.url(path), {...options, headers});
    if (!response.ok)
      throw new Refusal(await problemOf(response));
    return response.json();
  },

  // Gives [name, {url, extension, stats}] for each image. The caller revokes the URLs.
  async render(body, signal) {
    const {images, stats} = await this.call('v1/render', {method: 'POST', body, signal});
    signal.throwIfAborted();
    return Object.entries(images).map(([name, base64]) => [name, {...imageFile(base64), stats}]);
  },
};
