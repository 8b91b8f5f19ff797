// Renders a request, and shows the chosen one of its images.
/* global byId, editable, element, explain, formatTime, holdsIds, service, showKey, showStats, withValue */
/* exported viewer */

const QUICK_PIXELS = 320 * 180;

let chosenImage = 'color';
// The last request that rendered, the images that it named, and the PNGs fetched since in order to show others.
let result = null;

const imagesOf = ({output}) => output && Array.isArray(output.images) ? output.images : ['color'];

// The format that a request gives to an image; PNG for one that it does not name.
function formatOf(request, name) {
  const {format = 'png'} = imagesOf(request).includes(name) && request.output || {};
  return typeof format === 'string' ? format : (format || {})[name] || 'png';
}

// The choice follows the request, unless the user has picked an image that the request before did not name.
function imageAmong(names) {
  const before = result ? Array.from(result.named.keys()) : ['color'];
  return before.includes(chosenImage) && !names.includes(chosenImage) ? names[0] : chosenImage;
}

async function renderPng(request, name, changes, signal) {
  const output = {...request.output, images: [name], format: 'png', quality: undefined, depth_unit: undefined};
  const [[, file]] = await service.render(JSON.stringify({...request, output: {...output, ...changes}}), signal);
  return file;
}

// A browser cannot show EXR, nor read 16-bit ids, so such an image is fetched again, like one that is not named.
async function viewOf(name, signal) {
  const request = editable(result.text), format = formatOf(request, name), {named, previews} = result;
  if (named.has(name) && (holdsIds(name) ? format === 'png' : format !== 'exr'))
    return named.get(name);
  if (!previews.has(name))
    previews.set(name, await renderPng(request, name, {}, signal));
  return previews.get(name);
}

// A `density` below 1 enlarges the picture.
async function display(name, file, density, signal) {
  const {blob, key, nameAt} = await explain(name, file), url = URL.createObjectURL(blob);
  const picture = Object.assign(new Image(), {id: 'picture', alt: `The ${name} image`, draggable: false});
  picture.srcset = `${url} ${density}x`;
  try {
    await picture.decode();
    signal.throwIfAborted();
  } catch (error) {
    URL.revokeObjectURL(url);
    throw error;
  }
  picture.onpointermove = ({offsetX, offsetY}) => {
    picture.title = nameAt(offsetX / picture.width, offsetY / picture.height);
  };
  URL.revokeObjectURL(byId('picture').currentSrc);
  byId('picture').replaceWith(picture);
  byId('hint').hidden = true;
  byId('orbit-hint').hidden = false;
  showKey(key);
  byId('result-pane').classList.remove('stale');
  return picture;
}

function offerDownload(name, file) {
  const link = byId('download'), download = `${name}.${file.extension}`;
  URL.revokeObjectURL(link.href);
  Object.assign(link, {href: URL.createObjectURL(file.blob), download, textContent: `Download ${download}`});
  link.hidden = false;
}

function checkChosenImage() {
  for (const radio of byId('images').querySelectorAll('input'))
    radio.checked = radio.value === chosenImage;
}

const viewer = {
  stats: null, // of the picture on show

  listImages(names) {
    const radio = value => Object.assign(element('input', ''), {type: 'radio', name: 'image', value});
    byId('images').replaceChildren(...names.map(name => element('label', '', radio(name), name)));
    checkChosenImage();
  },

  choose(name) {
    chosenImage = name;
  },

  hasRendered: text => Boolean(result) && result.text === text,

  async show(signal) {
    const name = chosenImage, view = await viewOf(name, signal), file = result.named.get(name) || view;
    const {naturalWidth, naturalHeight} = await display(name, view, 1, signal);
    byId('status').textContent = `${naturalWidth} × ${naturalHeight} in ${formatTime(view.stats.total_ms)}`;
    byId('result-pane').classList.remove('quick');
    offerDownload(name, file);
    showStats(this.stats = file.stats);
  },

  // The text is sent as it is, so that the daemon's lines, columns and duplicate keys are the editor's.
  async render(text, signal) {
    const named = new Map(await service.render(text, signal));
    chosenImage = imageAmong(Array.from(named.keys()));
    checkChosenImage();
    byId('download').hidden = true;
    result = {text, named, previews: new Map()};
    await this.show(signal);
  },

  // One small real-time frame. Intrinsics are in pixels, so a camera that has them keeps the size.
  async renderQuickly(text, signal) {
    const request = editable(text), name = imageAmong(imagesOf(request));
    const {width = 1280, height = 720} = request.output || {}, {camera} = request.scene || {};
    const scale = camera && camera.intrinsics ? 1 : Math.min(1, Math.sqrt(QUICK_PIXELS / (width * height)));
    const size = scale < 1 && {width: Math.ceil(width * scale), height: Math.ceil(height * scale)};
    const file = await renderPng(request, name, {...size, samples: 1, renderer: 'raster', cache: true, repeat: 1},
      signal);
    await display(name, file, size ? size.width / width : 1, signal);
    this.stats = file.stats;
    byId('download').hidden = true;
    byId('status').textContent = 'Quick picture; rendering…';
    byId('result-pane').classList.add('quick');
  },

  // The text that gives the chosen image alone, and its format. Text that is no request stays as it is.
  callFor(text) {
    let request;
    try {
      request = editable(text);
    } catch (error) {
      return {text, format: 'png'};
    }
    const names = imagesOf(request), name = imageAmong(names), format = formatOf(request, name);
    if (names.length <= 1 && name === names[0])
      return {text, format};
    const alone = withValue(text, ['output', 'images'], [name]);
    return {text: (request.output || {}).format ? withValue(alone, ['output', 'format'], format) : alone, format};
  },
};
