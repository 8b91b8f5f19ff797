// Render a request file with three.js (WebGL 2) in headless Chromium, on ANGLE over llvmpipe.
// Needs node, npm and Debian's chromium, libegl1, libgles2 and libgl1-mesa-dri. The npm packages
// are installed into the user's cache folder; three 0.187.0 is the last release with SSRPass.
//
// three.js cannot express: box projection or blending of probes (one plain probe per object),
// `planar_reflection` on a PBR material, or screens and emissive surfaces as lights, except through
// a probe. SSRPass ignores roughness, colour and F0, clips at 1.0 and has one opacity per scene.
// No ambient occlusion pass is used.

const { execFileSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const os = require("node:os");
const path = require("node:path");

const PAGE = `<!doctype html><link rel="icon" href="data:,"><script type="importmap">
{"imports": {"three": "/three/build/three.module.js", "three/": "/three/"}}</script>`;
const CHROMIUM_FLAGS = ["--use-angle=gl-egl", "--ignore-gpu-blocklist", "--disable-gpu-watchdog",
  "--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];

function parseArguments(words) {
  const option = (name, count) => words.includes(name) ? words.splice(words.indexOf(name), count + 1).slice(1).map(Number) : null;
  const size = option("--size", 2), [frames] = option("--frames", 1) ?? [1], [msaa] = option("--msaa", 1) ?? [4];
  if (words.length !== 2 || ![...size ?? [], frames, msaa].every(Number.isInteger))
    throw new Error("usage: node run.js REQUEST.json OUT.png [--size W H] [--frames N] [--msaa 0|4]");
  return { file: words[0], out: words[1], size, frames, msaa };
}

// Returns the node_modules folder in the cache, installing when package.json has changed.
function install() {
  const cache = path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), ".cache"), "glisk-peers", "three");
  const wanted = fs.readFileSync(path.join(__dirname, "package.json"), "utf8"), stamp = path.join(cache, "installed");
  if (!fs.existsSync(stamp) || fs.readFileSync(stamp, "utf8") !== wanted) {
    fs.mkdirSync(cache, { recursive: true });
    fs.writeFileSync(path.join(cache, "package.json"), wanted);
    execFileSync("npm", ["install", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd: cache, stdio: ["ignore", 2, 2] });
    fs.writeFileSync(stamp, wanted);
  }
  return path.join(cache, "node_modules");
}

async function serve(folders) {
  const server = http.createServer((request, response) => {
    const [, mount, ...rest] = new URL(request.url, "http://127.0.0.1").pathname.split("/");
    if (!folders.has(mount)) return response.setHeader("Content-Type", "text/html").end(PAGE);
    fs.readFile(path.join(folders.get(mount), ...rest), (error, data) => {
      response.writeHead(error ? 404 : 200, request.url.endsWith(".js") ? { "Content-Type": "text/javascript" } : {}).end(data);
    });
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}/`;
}

async function main() {
  const { file, out, size, frames, msaa } = parseArguments(process.argv.slice(2));
  const request = JSON.parse(fs.readFileSync(file, "utf8")), modules = install();
  const url = await serve(new Map([["three", path.join(modules, "three")], ["peer", __dirname], ["scene", path.dirname(file)]]));
  const browser = await require(path.join(modules, "playwright-core")).chromium.launch({
    executablePath: process.env.CHROMIUM || execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: CHROMIUM_FLAGS,
    env: { ...process.env, LIBGL_ALWAYS_SOFTWARE: "1", EGL_PLATFORM: "surfaceless" },
  });
  try {
    const page = await browser.newPage();
    page.on("console", (message) => console.error(message.text()));
    await page.goto(url);
    const job = { request, frames, msaa, size: size ?? [request.output.width, request.output.height] };
    const { png, device, ...result } = await page.evaluate(async (job) => (await import("/peer/render.js")).render(job), job);
    fs.writeFileSync(out, Buffer.from(png.split(",")[1], "base64"));
    console.log(`${device}\nRESULT ${JSON.stringify(result)}`);
  } finally {
    await browser.close();
  }
}

main().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
