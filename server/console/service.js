// Calls to the daemon that served the page.
/* exported Refusal, service */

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

const SIGNATURES = [['\x89PNG', 'png', 'image/png'], ['\xff\xd8', 'jpg', 'image/jpeg'], ['RIFF', 'webp', 'image/webp'],
  ['', 'exr', 'image/x-exr']];

function imageFile(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++)
    bytes[i] = text.charCodeAt(i);
  const [, extension, type] = SIGNATURES.find(([start]) => text.startsWith(start));
  return {blob: new Blob([bytes], {type}), extension};
}

const service = {
  token: '', // kept nowhere else
  limits: {},

  // A proxy may serve the page under a prefix, with or without a last slash.
  url: path => location.origin + location.pathname.replace(/\/?$/, '/') + path,

  async call(path, options = {}) {
    const headers = {Accept: 'application/json'};
    // A header is a string of bytes, and a token may be any UTF-8.
    if (this.token)
      headers.Authorization = `Bearer ${String.fromCharCode(...new TextEncoder().encode(this.token))}`;
    const response = await fetch(this.url(path), {...options, headers}).catch(error => {
      throw new Refusal({title: 'No answer from the daemon', detail: error.message});
    });
    if (!response.ok)
      throw new Refusal(await problemOf(response));
    return response.json();
  },

  // Gives [name, {blob, extension, stats}] for each image.
  async render(body, signal) {
    const {images, stats} = await this.call('v1/render', {method: 'POST', body, signal});
    signal.throwIfAborted();
    return Object.entries(images).map(([name, base64]) => [name, {...imageFile(base64), stats}]);
  },

  // The size is checked here, since a browser that is refused while it sends may report only a broken connection.
  async send(path, {name, blob}, signal) {
    const most = this.limits.asset_bytes;
    if (blob.size > most)
      throw new Refusal({title: `${name} is too large`, detail: `${blob.size} bytes exceed asset_bytes, ${most}.`});
    const answer = await this.call(path, {method: 'POST', body: blob, signal});
    signal.throwIfAborted();
    return answer;
  },

  // Gives the asset's id.
  async upload(file, signal) {
    return (await this.send('v1/assets', file, signal)).id;
  },

  async materialsOfModel(asset, signal) {
    const scene = {objects: {model: {shape: 'model', asset}}};
    const body = JSON.stringify({scene, shading_environment: {probes: {enabled: false}}});
    return (await this.call('v1/inspect', {method: 'POST', body, signal})).objects.model.materials || [];
  },
};
