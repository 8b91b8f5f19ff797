// The key to an image whose colours stand for something, and distinct colours for ids.
/* global byId, element */
/* exported holdsIds, explain, showKey */

const CHANNELS = ['#f00', '#0f0', '#00f'];
// What red, green and blue mean.
const KEYS = new Map([
  ['reflection_source', ['planar mirrors, SSR and rays', 'probes', 'global map']],
  ['roughness_metallic', ['roughness', 'metallic']],
  ['normal', ['+X', '+Y', '+Z']],
  ['position', ['X', 'Y', 'Z']],
  ['emitter_uv', ['u', 'v']],
  ['attenuation_uv', ['u', 'v']],
  ['motion', ['x', 'y']],
]);

const holdsIds = name => name.endsWith('_id');

// Hues a golden angle apart, at three levels of brightness, so that neighbouring ids differ most.
function colorOfId(id) {
  const hue = id * 137.508 / 60, value = [170, 255, 215][id % 3];
  const weight = turn => Math.max(0, Math.min(turn, 4 - turn, 1));
  return [5, 3, 1].map(offset => Math.round(value * (1 - 0.75 * weight((offset + hue) % 6))));
}

// Takes an 8-bit PNG of ids. Gives one of colours, and the ids that it shows.
async function paintIds(blob) {
  const bitmap = await createImageBitmap(blob, {colorSpaceConversion: 'none'});
  const canvas = new OffscreenCanvas(bitmap.width, bitmap.height), context = canvas.getContext('2d');
  context.drawImage(bitmap, 0, 0);
  const image = context.getImageData(0, 0, canvas.width, canvas.height), bytes = image.data;
  const ids = new Uint32Array(bytes.length / 4), colors = new Map([[0, [0, 0, 0]]]);
  for (let i = 0; i < ids.length; i++) {
    const id = ids[i] = bytes[4 * i] + 256 * bytes[4 * i + 1] + 65536 * bytes[4 * i + 2];
    if (!colors.has(id))
      colors.set(id, colorOfId(id));
    bytes.set(colors.get(id), 4 * i);
  }
  context.putImageData(image, 0, 0);
  const idAt = (x, y) => ids[Math.floor(y * canvas.height) * canvas.width + Math.floor(x * canvas.width)];
  return {blob: await canvas.convertToBlob(), colors, idAt};
}

// The picture to show for a file, its key as [colour, meaning] pairs, and the name at a place from 0 to 1 in it.
// The names of `NAME_id` are in `stats.NAME_ids`.
async function explain(name, file) {
  if (!holdsIds(name)) {
    const key = (KEYS.get(name) || []).map((meaning, i) => [CHANNELS[i], meaning]);
    return {blob: file.blob, key, nameAt: () => ''};
  }
  const {blob, colors, idAt} = await paintIds(file.blob), names = file.stats[`${name}s`] || {};
  const nameOf = id => id ? `${id} ${names[id] || ''}` : 'none';
  const key = Array.from(colors).sort(([a], [b]) => a - b).map(([id, color]) => [`rgb(${color})`, nameOf(id)]);
  return {blob, key, nameAt: (x, y) => nameOf(idAt(x, y))};
}

function showKey(key) {
  const list = document.createDocumentFragment();
  for (const [color, meaning] of key) {
    const swatch = element('i', '');
    swatch.style.background = color;
    list.append(element('li', '', swatch, meaning));
  }
  byId('key').replaceChildren(list);
  byId('key').hidden = !key.length;
}
