// What the controls do.
/* global byId, curlCommand, drafts, droppedFiles, editor, element, listMapFields, locateProblem, orbit, pickedFiles,
   service, sortFiles, useFiles, viewer */

let running = null; // the AbortController of the calls in flight
let sent = null; // the text that they are about
let following = null; // the signal of the calls that are drawing quick pictures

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

// The error's place is marked unless the user has typed on since.
function showFailure(error) {
  const problem = error.problem || {title: error.name, detail: error.message};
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
async function run(status, work) {
  if (running)
    running.abort();
  const controller = new AbortController();
  setBusy(controller);
  sent = null;
  showProblem(null);
  editor.paint();
  byId('status').textContent = status;
  byId('result-pane').classList.add('stale');
  try {
    await work(controller.signal);
  } catch (error) {
    if (running !== controller)
      return;
    byId('status').textContent = controller.signal.aborted ? 'Cancelled' : 'Failed';
    if (!controller.signal.aborted)
      showFailure(error);
  }
  if (running === controller)
    setBusy(null);
}

function render() {
  run('Rendering…', signal => viewer.render(sent = editor.text, signal));
}

// Quick pictures, one at a time and each of the latest text; then the full one, unless a drag goes on.
async function follow(signal) {
  following = signal;
  try {
    while (sent !== editor.text)
      await viewer.renderQuickly(sent = editor.text, signal);
  } finally {
    if (following === signal)
      following = null;
  }
  if (!orbit.dragging)
    await viewer.render(sent, signal);
}

function followCamera() {
  if (following && !following.aborted)
    return;
  run('Rendering…', follow);
  byId('result-pane').classList.remove('stale'); // dimming each frame would flicker
}

// `files` is a Map from path to File, or a promise of one.
function openFiles(files) {
  run('Uploading…', async signal => {
    byId('upload-warnings').replaceChildren();
    const warnings = await useFiles(await sortFiles(await files), signal);
    byId('upload-warnings').replaceChildren(...warnings.map(warning => element('li', '', warning)));
    byId('status').textContent = 'Rendering…';
    await follow(signal);
  });
}

function openPicked({target}) {
  if (target.files.length)
    openFiles(pickedFiles(target.files));
  target.value = ''; // or picking the same file again would not count as a change
}

function onDrag(event) {
  if (!event.dataTransfer.types.includes('Files'))
    return;
  event.preventDefault();
  document.body.classList.toggle('dropping', event.type === 'dragover');
  if (event.type === 'drop' && !document.querySelector('dialog[open]'))
    openFiles(droppedFiles(event.dataTransfer));
}

function saveRequest() {
  const href = URL.createObjectURL(new Blob([editor.text], {type: 'application/json'}));
  Object.assign(element('a', ''), {href, download: 'request.json'}).click();
  URL.revokeObjectURL(href);
}

function cancel() {
  if (running)
    running.abort();
}

function chooseImage(event) {
  viewer.choose(event.target.value);
  if (!viewer.hasRendered(editor.text)) {
    render();
    return;
  }
  run('Rendering…', signal => {
    sent = editor.text;
    return viewer.show(signal);
  });
}

async function connect() {
  try {
    const [info, schema] = await Promise.all([service.call('v1/info'), service.call('v1/schema')]);
    const devices = new Set(info.devices.map(device => device.name));
    byId('daemon').textContent = [`version ${info.version}`, ...devices].join(' · ');
    Object.assign(service.limits, info.limits);
    viewer.listImages(schema.properties.output.properties.images.items.enum);
    listMapFields(schema);
    showProblem(null);
    if (byId('sign-in').contains(document.activeElement))
      byId('render').focus();
    byId('sign-in').hidden = true;
    byId('token').value = byId('token-note').textContent = '';
  } catch (error) {
    showFailure(error);
  }
}

function signIn(event) {
  event.preventDefault();
  byId('token-note').textContent = '';
  service.token = byId('token').value.trim();
  connect();
}

// The command is shown too: a page that comes over plain HTTP from another machine has no clipboard.
async function copyAsCurl() {
  const needsToken = Boolean(service.token) || !byId('sign-in').hidden;
  const {text, format} = viewer.callFor(editor.text);
  const command = byId('curl').value = curlCommand(service.url('v1/render'), text, format, needsToken);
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

function onKey(event) {
  if (document.querySelector('dialog[open]'))
    return;
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    render();
  } else if (event.key === 'Escape') {
    cancel();
  }
}

drafts.restore();
byId('examples').addEventListener('change', () => {
  drafts.openChosen();
  render();
});
editor.field.addEventListener('input', () => {
  editor.paint();
  drafts.keep();
});
byId('discard').addEventListener('click', () => drafts.discard());
byId('save').addEventListener('click', saveRequest);
window.addEventListener('beforeunload', drafts.warnIfUnsaved);
for (const kind of ['files', 'folder']) {
  byId(`open-${kind}`).addEventListener('click', () => byId(kind).click());
  byId(kind).addEventListener('change', openPicked);
}
for (const type of ['dragover', 'dragleave', 'drop'])
  document.addEventListener(type, onDrag);
orbit.attach({lastStats: () => viewer.stats, moved: followCamera, failed: showFailure});
byId('go-to-fault').addEventListener('click', () => editor.goToFault());
byId('token').addEventListener('input', () => byId('token-note').replaceChildren());
byId('images').addEventListener('change', chooseImage);
byId('render').addEventListener('click', render);
byId('cancel').addEventListener('click', cancel);
byId('copy').addEventListener('click', copyAsCurl);
byId('curl-close').addEventListener('click', () => byId('curl-dialog').close());
byId('sign-in').addEventListener('submit', signIn);
document.addEventListener('keydown', onKey);
connect();
