// What the controls do.
/* global byId, curlCommand, editor, element, formatTime, locateProblem, parseRequest, service, showStats */

const examples = new Map(Array.from(document.querySelectorAll('[data-example]'),
  node => [node.dataset.example, node.textContent]));
let draft = '';
let chosenImage = 'color';
let running = null; // the AbortController of the calls in flight
// The last request that rendered, the images that it named, and the PNGs fetched since in order to show others.
let result = null;

function showProblem(problem) {
  byId('problem').hidden = !problem;
  if (!problem)
    return;
  byId('problem-title').textContent = [problem.status, problem.title].filter(Boolean).join(' ');
  byId('problem-pointer').textContent = problem.pointer || '';
  byId('problem-detail').textContent = [problem.detail, ...problem.missing || []].join('\n');
}

function askForToken() {
  byId('sign-in').hidden = false;
  byId('token-note').textContent = service.token ? 'That token is wrong.' : '';
  byId('token').focus();
  byId('token').select();
}

// `sent` is the text that the error is about. Its place is selected unless the user has typed on since.
function showFailure(error, sent) {
  const problem = error.problem || {title: 'No answer from the daemon', detail: error.message};
  if (problem.status === 401) {
    askForToken();
    return;
  }
  showProblem(problem);
  const range = sent === editor.text && locateProblem(sent, problem);
  if (range)
    editor.showFault(range);
}

function setBusy(controller) {
  running = controller;
  if (!controller && document.activeElement === byId('cancel'))
    byId('render').focus();
  byId('cancel').disabled = !controller;
  byId('result-pane').classList.toggle('busy', Boolean(controller));
}

// Runs `work(signal)` in place of whatever is running. Dropping the connection stops the daemon's work too.
async function run(work, sent) {
  if (running)
    running.abort();
  const controller = new AbortController();
  setBusy(controller);
  showProblem(null);
  byId('status').textContent = 'Rendering…';
  byId('result-pane').classList.add('stale');
  try {
    await work(controller.signal);
  } catch (error) {
    if (running !== controller)
      return;
    byId('status').textContent = controller.signal.aborted ? 'Cancelled' : 'Failed';
    if (!controller.signal.aborted)
      showFailure(error, sent);
  }
  if (running === controller)
    setBusy(null);
}

// A browser cannot show EXR, so such an image is fetched again as PNG, like one that the request does not name.
async function viewOf(name, signal) {
  const named = result.named.get(name);
  if (named && named.extension === 'png')
    return named;
  if (!result.previews.has(name)) {
    const request = parseRequest(result.text);
    request.output = {...request.output, images: [name], format: 'png'};
    result.previews.set(...(await service.render(JSON.stringify(request), signal))[0]);
  }
  return result.previews.get(name);
}

async function showImage(signal) {
  const name = chosenImage, view = await viewOf(name, signal), file = result.named.get(name) || view;
  const picture = Object.assign(new Image(), {id: 'picture', src: view.url, alt: `The ${name} image`});
  await picture.decode();
  signal.throwIfAborted();
  byId('status').textContent = `${picture.width} × ${picture.height} in ${formatTime(view.stats.total_ms)}`;
  byId('picture').replaceWith(picture);
  byId('hint').hidden = true;
  const download = `${name}.${file.extension}`;
  Object.assign(byId('download'), {href: file.url, download, textContent: `Download ${download}`, hidden: false});
  showStats(file.stats);
  byId('result-pane').classList.remove('stale');
}

function checkChosenImage() {
  for (const radio of byId('images').querySelectorAll('input'))
    radio.checked = radio.value === chosenImage;
}

function keepResult(text, named) {
  const before = result ? [...result.named.keys()] : ['color'];
  for (const file of result ? [...result.named.values(), ...result.previews.values()] : [])
    URL.revokeObjectURL(file.url);
  byId('download').hidden = true;
  result = {text, named, previews: new Map()};
  // The choice follows the request, unless the user has picked an image that the request did not name.
  if (before.includes(chosenImage) && !named.has(chosenImage))
    chosenImage = named.keys().next().value;
  checkChosenImage();
}

// The text is sent as it is, so that the daemon's lines, columns and duplicate keys are the editor's.
function render() {
  const text = editor.text;
  editor.paint();
  run(async signal => {
    keepResult(text, new Map(await service.render(text, signal)));
    await showImage(signal);
  }, text);
}

function cancel() {
  if (running)
    running.abort();
}

function chooseImage(event) {
  chosenImage = event.target.value;
  if (result && result.text === editor.text)
    run(showImage, result.text);
  else
    render();
}

function imageChoice(name) {
  return element('label', '', Object.assign(element('input', ''), {type: 'radio', name: 'image', value: name}), name);
}

async function connect() {
  try {
    const [info, schema] = await Promise.all([service.call('v1/info'), service.call('v1/schema')]);
    const devices = new Set(info.devices.map(device => device.name));
    byId('daemon').textContent = [`version ${info.version}`, ...devices].join(' · ');
    byId('images').replaceChildren(...schema.properties.output.properties.images.items.enum.map(imageChoice));
    checkChosenImage();
    if (byId('sign-in').contains(document.activeElement))
      byId('render').focus();
    byId('sign-in').hidden = true;
    byId('token').value = '';
  } catch (error) {
    showFailure(error, null);
  }
}

function signIn(event) {
  event.preventDefault();
  service.token = byId('token').value.trim();
  connect();
}

// The command is shown too: a page that comes over plain HTTP from another machine has no clipboard.
async function copyAsCurl() {
  const needsToken = Boolean(service.token) || !byId('sign-in').hidden;
  const command = byId('curl').value = curlCommand(service.url('v1/render'), editor.text, needsToken);
  byId('curl-dialog').showModal();
  let note = 'Copied.';
  try {
    await navigator.clipboard.writeText(command);
  } catch (error) {
    byId('curl').select();
    note = 'Press Ctrl+C to copy.';
  }
  byId('curl-note').textContent = needsToken ? `${note} Set GLISK_TOKEN before you run it.` : note;
}

// Edits get an entry of their own among the examples, so that looking at one does not lose them.
function keepDraft() {
  draft = editor.text;
  Object.assign(byId('draft'), {hidden: false, disabled: false, selected: true});
  editor.paint();
  try {
    sessionStorage.setItem(location.pathname, draft);
  } catch (error) {
    // Storage is full or switched off, which costs only the edits' survival of a reload.
  }
}

function restoreDraft() {
  try {
    const kept = sessionStorage.getItem(location.pathname);
    if (kept) {
      editor.load(kept);
      keepDraft();
    }
  } catch (error) {
    // Storage is switched off.
  }
}

function loadExample() {
  editor.load(examples.get(byId('examples').value) || draft);
}

function onKey(event) {
  if (byId('curl-dialog').open)
    return;
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    render();
  } else if (event.key === 'Escape') {
    cancel();
  }
}

byId('examples').append(...Array.from(examples.keys(), (name, i) => new Option(name, name, false, i === 0)));
loadExample();
restoreDraft();
byId('examples').addEventListener('change', () => {
  loadExample();
  render();
});
editor.field.addEventListener('input', keepDraft);
byId('images').addEventListener('change', chooseImage);
byId('render').addEventListener('click', render);
byId('cancel').addEventListener('click', cancel);
byId('copy').addEventListener('click', copyAsCurl);
byId('curl-close').addEventListener('click', () => byId('curl-dialog').close());
byId('sign-in').addEventListener('submit', signIn);
document.addEventListener('keydown', onKey);
connect();
