// Turns and zooms the request's camera, by dragging the picture or with keys. The change is made in the editor's text.
/* global byId, drafts, editable, editor, withValue */
/* exported orbit */

const DEGREES_PER_PIXEL = 0.4, LEAST_DRAG_PIXELS = 3, MOST_ELEVATION = 89, ZOOM_STEP = 1.15, RADIAN = 180 / Math.PI;
const ORBIT_KEYS = new Map([['ArrowLeft', {turn: 15}], ['ArrowRight', {turn: -15}], ['ArrowUp', {rise: -10}],
  ['ArrowDown', {rise: 10}], ['+', {zoom: 1 / ZOOM_STEP}], ['=', {zoom: 1 / ZOOM_STEP}], ['-', {zoom: ZOOM_STEP}]]);
const REPLACED_BY_POSITION = ['matrix', 'azimuth', 'elevation', 'margin', 'frame_by', 'frame_orbit'];

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
// The sum of [vector, weight] pairs.
const weighted = (...terms) => [0, 1, 2].map(i => terms.reduce((sum, [vector, weight]) => sum + vector[i] * weight, 0));
const unit = vector => weighted([vector, 1 / Math.hypot(...vector)]);
const limited = elevation => Math.max(-MOST_ELEVATION, Math.min(elevation, MOST_ELEVATION));
// To a ten-thousandth of `scale` or finer.
const rounded = (number, scale) =>
  Number(number.toFixed(Math.max(0, Math.min(4 - Math.floor(Math.log10(scale)), 20))));

// A camera that does not say both where it is and what it looks at gets them from the last picture's stats. It then
// looks at the point of its axis that is nearest to the middle of the scene, or else to the middle of its depths.
function withTarget(camera, stats) {
  const {view, projection, near, far} = stats.camera, {min, max} = stats.ranges.position;
  const [right, up, back] = [0, 1, 2].map(row => [view[row], view[4 + row], view[8 + row]]);
  const position = weighted([right, -view[12]], [up, -view[13]], [back, -view[14]]);
  const ahead = dot(weighted([position, 1], [min, -0.5], [max, -0.5]), back);
  const depth = ahead > near ? ahead : (near + far) / 2;
  const target = weighted([position, 1], [back, -depth]).map(each => rounded(each, depth));
  const kept = Object.entries(camera).filter(([key]) => !REPLACED_BY_POSITION.includes(key));
  if (camera.name === undefined)
    return {...Object.fromEntries(kept), position, target};
  const height = 1 / projection[5];
  return {position, target,
    ...projection[15] ? {orthographic_height: 2 * height} : {fov: rounded(2 * Math.atan(height) * RADIAN, 100)}};
}

function positionAfter({position, target, up = [0, 1, 0]}, turn, rise, zoom) {
  const axis = unit(up), offset = weighted([position, 1], [target, -1]), distance = Math.hypot(...offset);
  const across = cross(axis, offset), overhead = Math.hypot(...across) < 1e-9 * distance;
  const side = unit(overhead ? cross(axis, Math.abs(axis[2]) < 0.9 ? [0, 0, 1] : [0, -1, 0]) : across);
  const elevation = limited(Math.atan2(dot(offset, axis), Math.hypot(...across)) * RADIAN + rise) / RADIAN;
  const level = zoom * distance * Math.cos(elevation);
  return weighted([target, 1], [cross(side, axis), level * Math.cos(turn / RADIAN)],
    [side, level * Math.sin(turn / RADIAN)], [axis, zoom * distance * Math.sin(elevation)])
    .map(each => rounded(each, distance));
}

// `turn` and `rise` are degrees, and `zoom` multiplies the distance.
function cameraAfter(camera, {turn = 0, rise = 0, zoom = 1}) {
  const {azimuth = 30, elevation = 20, margin = 0.1, orthographic_height: height} = camera, after = {...camera};
  if (camera.position)
    after.position = positionAfter(camera, turn, rise, height ? 1 : zoom);
  else if (turn || rise)
    [after.azimuth, after.elevation] = [(azimuth + turn) % 360, limited(elevation + rise)].map(a => rounded(a, 1000));
  if (zoom !== 1 && height)
    after.orthographic_height = rounded(height * zoom, height);
  else if (zoom !== 1 && !camera.position)
    after.margin = rounded(Math.max(0, Math.min((1 + margin) * zoom - 1, 100)), 10);
  return after;
}

const orbit = {
  dragging: false,

  // `lastStats()` gives those of the picture on show, if any. `moved()` is called after each change and when a drag
  // ends, and `failed(error)` if the request cannot be changed.
  attach({lastStats, moved, failed}) {
    // Gives a function that moves the camera from where it is now. To come closer than a margin of 0 takes a position.
    const grab = (zoom = 1) => {
      const {scene: {camera: given = {}} = {}} = editable(editor.text);
      let replacesPose = given.name !== undefined || Boolean(given.matrix);
      const lacksPose = given.position ? !given.target : zoom < 1 && given.margin === 0 && !given.orthographic_height;
      const camera = replacesPose || lacksPose ? withTarget(given, lastStats()) : given;
      return move => {
        editable(editor.text);
        editor.replace(withValue(editor.text, ['scene', 'camera'], cameraAfter(camera, move)));
        if (replacesPose)
          drafts.begin();
        else
          drafts.keep();
        replacesPose = false;
        moved();
      };
    };
    const step = move => grab(move.zoom)(move);
    const stage = byId('stage');
    const listen = (type, handle) => stage.addEventListener(type, event => {
      try {
        if (lastStats())
          handle(event);
      } catch (error) {
        failed(error);
      }
    }, {passive: false});
    let pressed = null, move = null;
    listen('pointerdown', event => {
      pressed = event.button === 0 && event.isPrimary ? event : null;
      if (pressed)
        stage.setPointerCapture(event.pointerId);
    });
    listen('pointermove', event => {
      if (!pressed || pressed.pointerId !== event.pointerId)
        return;
      const x = event.clientX - pressed.clientX, y = event.clientY - pressed.clientY;
      if (!move && Math.hypot(x, y) < LEAST_DRAG_PIXELS)
        return;
      move = move || grab();
      this.dragging = true;
      move({turn: -x * DEGREES_PER_PIXEL, rise: y * DEGREES_PER_PIXEL});
    });
    listen('lostpointercapture', () => {
      const dragged = this.dragging;
      [pressed, move, this.dragging] = [null, null, false];
      if (dragged)
        moved();
    });
    listen('keydown', event => {
      if (!ORBIT_KEYS.has(event.key) || event.ctrlKey || event.metaKey || event.altKey)
        return;
      event.preventDefault();
      step(ORBIT_KEYS.get(event.key));
    });
    // Until the picture has the focus, the wheel scrolls the page.
    listen('wheel', event => {
      if (document.activeElement !== stage || event.ctrlKey || !event.deltaY)
        return;
      event.preventDefault();
      step({zoom: ZOOM_STEP ** Math.max(-1, Math.min(event.deltaY / 100, 1))});
    });
  },
};
