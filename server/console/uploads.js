// Uploads the user's own files, and puts them into the request.
/* global byId, drafts, editable, editor, oneLine, service, withValue */
/* exported listMapFields, useFiles */

const ENVIRONMENT = 'environment';
const FIELD_BY_NAME = [[/nor(m|_?gl)|nrm/i, 'normal_map'], [/emissi/i, 'emissive_map'],
  [/occlusion|[^a-z]ao[^a-z]/i, 'occlusion_map'], [/rough|metal|[^a-z][ao]rm[^a-z]/i, 'metallic_roughness_map']];

const valueAt = (request, path) => path.reduce((value, name) => (value || {})[name], request);

function listMapFields(schema) {
  const fields = Object.keys(schema.properties.scene.properties.materials.additionalProperties.properties);
  byId('map-field').replaceChildren(...[...fields.filter(name => name.endsWith('_map')), ENVIRONMENT]
    .map(name => new Option(name, name)));
}

// Sets some fields of the object at `path`, in the editor's text as it is now.
function setFields(path, fields) {
  editable(editor.text);
  editor.replace(Object.entries(fields).reduce((text, [name, value]) => withValue(text, [...path, name], value),
    editor.text));
  drafts.keep();
}

// A model gets a draft of its own, with the output and the environment map of the request before it.
function openModel(name, asset) {
  let before = {};
  try {
    before = editable(editor.text);
  } catch (error) {
    // There is nothing to carry over.
  }
  const map = valueAt(before, ['shading_environment', 'global', 'map']);
  editor.load(`{
  "scene": {
    "camera": {"azimuth": 30, "elevation": 20},
    "objects": {
      "model": {
        "shape": "model",
        "fit": 1,
        "asset": ${oneLine(asset)}
      },
      "floor": {"shape": "plane", "size": 20, "catcher": true}
    }
  },
  "shading_environment": {
    "global": ${oneLine({map})},
    "exposure": "auto"
  },
  "output": ${oneLine(before.output || {})}
}
`);
  drafts.begin(name);
}

function useEnvironment(map) {
  const {intensity, rotation} = valueAt(editable(editor.text), ['shading_environment', 'global']) || {};
  setFields(['shading_environment'], {global: {map, intensity, rotation}});
}

// Where a map can go, as {label, path}. For a shape that has no material, `shape` names it.
async function materialsOf(request, signal) {
  const materials = valueAt(request, ['scene', 'materials']) || {};
  const found = Object.keys(materials).map(name => ({label: name, path: ['scene', 'materials', name]}));
  for (const [name, object] of Object.entries(valueAt(request, ['scene', 'objects']) || {})) {
    if (!object || object.material)
      continue;
    const own = object.shape === 'model' ? await service.materialsOfModel(object.asset, signal) : [];
    for (const material of own) {
      const key = Object.keys(object.materials || {}).includes(material.name) ? material.name : material.key;
      const label = `${name}: ${material.key} ${material.name || ''}`;
      found.push({label, path: ['scene', 'objects', name, 'materials', key]});
    }
    let free = name;
    while (Object.keys(materials).includes(free))
      free += '_';
    found.push({label: `${name}: a new material`, path: ['scene', 'materials', free], shape: name});
  }
  return found;
}

// Gives the chosen {field, material}, or null. `field` is the one to offer, or null for a texture set.
async function askWhere(name, field, signal) {
  const materials = await materialsOf(editable(editor.text), signal), dialog = byId('map-dialog');
  byId('map-title').textContent = `Use ${name}`;
  byId('map-field').closest('label').hidden = !field;
  byId('map-field').value = field && !materials.length ? ENVIRONMENT : field;
  byId('map-material').replaceChildren(...materials.map(({label}) => new Option(label)));
  byId('map-field').onchange = () => {
    byId('map-material').disabled = byId('map-field').value === ENVIRONMENT;
    byId('map-use').disabled = !byId('map-material').disabled && !materials.length;
  };
  byId('map-field').onchange();
  dialog.returnValue = '';
  dialog.showModal();
  await new Promise(resolve => dialog.addEventListener('close', resolve, {once: true}));
  signal.throwIfAborted();
  const choice = {field: byId('map-field').value, material: materials[byId('map-material').selectedIndex]};
  return dialog.returnValue === 'use' ? choice : null;
}

function useMaterial({path, shape}, fields) {
  setFields(path, fields);
  if (shape !== undefined)
    setFields(['scene', 'objects', shape], {material: path[2]});
}

async function useMap(map, signal) {
  const [, guess = 'base_color_map'] = FIELD_BY_NAME.find(([pattern]) => pattern.test(map.name)) || [];
  const choice = await askWhere(map.name, guess, signal);
  if (!choice)
    return;
  const asset = await service.upload(map, signal);
  if (choice.field === ENVIRONMENT)
    useEnvironment(asset);
  else
    useMaterial(choice.material, {[choice.field]: asset});
}

async function useTextureSet(set, signal) {
  const choice = await askWhere(set.name, null, signal);
  if (!choice)
    return [];
  const {material, warnings} = await service.send('v1/materials', set, signal);
  useMaterial(choice.material, material);
  return warnings;
}

// Takes what sortFiles gives, and gives warnings.
async function useFiles({model, hdri, map, textureSet}, signal) {
  if (model)
    openModel(model.name, await service.upload(model, signal));
  if (hdri)
    useEnvironment(await service.upload(hdri, signal));
  if (map)
    await useMap(map, signal);
  return textureSet ? useTextureSet(textureSet, signal) : [];
}
