// Sorts the files that were dropped or picked into a model, an HDRI and maps. Files are a Map from path to File.
/* global Refusal, parseRequest, zipDirectory, zipOf */
/* exported droppedFiles, pickedFiles, sortFiles */

const MODEL = /\.(glb|gltf|obj|ply|stl)$/i, HDRI = /\.(hdr|exr)$/i, ZIP = /\.zip$/i;
const MAP = /\.(png|jpe?g|webp|tga|dds|ktx2|exr|hdr)$/i;
// A statement, its options with their values, and the path.
const MTL_MAP = /^[ \t]*(?:map_\w+|bump|norm|disp)[ \t]+(?:-[a-z]+(?: +(?:[-+.\d]+|on|off))* +)*(.*\S)/gim;

const baseName = path => path.slice(path.lastIndexOf('/') + 1);
const isHidden = path => /(^|\/)(\.|__MACOSX\/)/.test(path);
const sameName = (a, b) => baseName(a).normalize().toLowerCase() === baseName(b).normalize().toLowerCase();

const pickedFiles = list => new Map(Array.from(list, file => [file.webkitRelativePath || file.name, file]));

async function addEntry(files, entry) {
  if (entry.isFile) {
    files.set(entry.fullPath.slice(1), await new Promise((resolve, reject) => entry.file(resolve, reject)));
    return;
  }
  const reader = entry.createReader(), next = () => new Promise((...settle) => reader.readEntries(...settle));
  for (let batch = await next(); batch.length; batch = await next())
    await Promise.all(batch.filter(child => !isHidden(child.name)).map(child => addEntry(files, child)));
}

// To be called during the drop event, after which the browser empties `transfer`.
async function droppedFiles(transfer) {
  const entries = Array.from(transfer.items, item => item.webkitGetAsEntry()).filter(Boolean), files = new Map();
  if (!entries.some(entry => entry.isDirectory))
    return pickedFiles(transfer.files);
  await Promise.all(entries.map(entry => addEntry(files, entry)));
  return files;
}

// The paths that a .gltf or an .mtl names. A damaged file names none here, and the daemon says what is wrong with it.
async function pathsNamedBy(path, file) {
  try {
    if (/\.mtl$/i.test(path))
      return Array.from((await file.text()).matchAll(MTL_MAP), match => match[1]);
    const {buffers = [], images = []} = /\.gltf$/i.test(path) ? parseRequest(await file.text()) : {};
    return [...buffers, ...images].map(({uri}) => uri).filter(uri => uri && !uri.startsWith('data:'))
      .map(decodeURIComponent);
  } catch (error) {
    return [];
  }
}

// Files that are picked together have no folders, so each is put where the model looks for one of its name.
async function arranged(files) {
  const moved = new Map(files), loose = Array.from(files.keys()).filter(path => !path.includes('/'));
  const named = await Promise.all(loose.map(path => pathsNamedBy(path, files.get(path))));
  const places = named.flat().map(path => path.replace(/\\/g, '/').replace(/^(\.\/)+/, ''))
    .filter(path => !/^\/|:|(^|\/)\.\.\//.test(path));
  for (const path of loose) {
    const wanted = places.filter(place => sameName(place, path));
    if (wanted.length)
      moved.delete(path);
    for (const place of wanted)
      moved.set(place, files.get(path));
  }
  return moved;
}

async function sortWithModel(path, files) {
  const own = (await Promise.all(Array.from(files, each => pathsNamedBy(...each)))).flat();
  const hdri = Array.from(files.keys()).find(each => HDRI.test(each) && !each.includes('/') &&
    !own.some(named => sameName(named, each)));
  const parts = new Map(Array.from(files).filter(([each]) => each !== hdri && !ZIP.test(each)));
  const blob = parts.size > 1 ? await zipOf(await arranged(parts)) : files.get(path);
  return {model: {name: baseName(path), blob}, hdri: hdri && {name: hdri, blob: files.get(hdri)}};
}

// Gives some of {model, hdri, map, textureSet}, each as {name, blob}.
async function sortFiles(given) {
  const files = new Map(Array.from(given).filter(([path]) => !isHidden(path))), paths = Array.from(files.keys());
  const matching = pattern => paths.filter(path => pattern.test(path));
  const one = path => path && {name: baseName(path), blob: files.get(path)};
  const models = matching(MODEL), zips = matching(ZIP), maps = matching(MAP), [hdri] = matching(HDRI);
  const mains = models.length ? models : zips;
  if (mains.length > 1)
    throw new Refusal({title: 'Open one model at a time', detail: `These are several: ${mains.join(', ')}`});
  if (models.length)
    return sortWithModel(models[0], files);
  if (zips.length) {
    const names = await zipDirectory(files.get(zips[0]));
    const isSet = names.some(name => MAP.test(name)) && !names.some(name => MODEL.test(name));
    return {[isSet ? 'textureSet' : 'model']: one(zips[0]), hdri: one(hdri)};
  }
  if (maps.length > 1)
    return {textureSet: {name: `${maps.length} maps`, blob: await zipOf(files)}};
  if (maps.length)
    return hdri ? {hdri: one(hdri)} : {map: one(maps[0])};
  throw new Refusal({title: 'Nothing to open', detail: `None of these is a model, map or HDRI: ${paths.join(', ')}`});
}
