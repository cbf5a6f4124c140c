// A module worker that boots Pyodide from bytes, and calls Python functions by name.
// It fetches nothing. Once students' code has run in it, believe nothing that it says.
//
//   {file: name, data}, for each that bundle.py gives, and then
//   {boot: {imports, memory_mb?, image?}}  ->  {stage}, ..., then {ready, image?}
//   {call: "module:function", data, options?, reset?}  ->  {event, data}, ..., to the event "answer"
//   {fatal: text}  means that Python is dead: start another worker
//
// A worker with a `memory_mb` is for students' code: a `reset` first takes it back to its state
// after booting.
// Booting with `image: true` also returns an image. A worker that is given that image in its
// place, and no files, is ready much sooner. Images use private parts of the pinned Pyodide.

const SITE = "/lib/python3.14/site-packages/";
const send = self.postMessage.bind(self);
const decoder = new TextDecoder();
const given = [];
let pyodide, saved;

// Python's side. It passes bytes through files, so that JavaScript never holds a pointer into a
// heap that is about to be replaced.
const HOST = `
import os, shutil, traceback
from importlib import import_module

watched = {}

def post(kind, data, open=open):
    with open("/dev/host", "wb", 0) as host:
        host.write(kind.encode() + b"\\n" + (data.encode() if isinstance(data, str) else data))

def call(name, options, open=open):
    try:
        with open("/request", "rb") as request:
            data = request.read()
        module, function = name.split(":")
        post("answer", getattr(import_module(module), function)(data, **options))
    except BaseException:
        post("fatal", traceback.format_exc())

def clean():
    os.chdir("/")
    for folder in ("/home/pyodide", "/tmp"):
        shutil.rmtree(folder, ignore_errors=True)
        os.makedirs(folder, exist_ok=True)
    os.chdir("/home/pyodide")
`;

function python(code) {
  const [failed, errors] = pyodide._api.rawRun(code);
  if (failed) throw new Error(errors);
}

function fromPython(stream, heap, offset, length) {
  const bytes = new Uint8Array(heap.buffer, heap.byteOffset + offset, length);
  const end = bytes.indexOf(10);
  const [kind, data] = [decoder.decode(bytes.slice(0, end)), bytes.slice(end + 1)];
  send(kind === "fatal" ? { fatal: decoder.decode(data) } : { event: kind, data }, [data.buffer]);
  return length;
}

// Inflates a file that ends in .gz, and compiles WebAssembly.
async function prepare(name, data) {
  if (name.endsWith(".gz")) {
    const stream = new Response(data).body.pipeThrough(new DecompressionStream("gzip"));
    return prepare(name.slice(0, -3), new Uint8Array(await new Response(stream).arrayBuffer()));
  }
  return [name, /\.(so|wasm)$/.test(name) ? await WebAssembly.compile(data) : data];
}

// The files in one of bundle.py's archives, which are not compressed. Python would take far longer.
function* members(zip) {
  const view = new DataView(zip.buffer, zip.byteOffset);
  for (let at = 0; view.getUint32(at) === 0x504b0304; ) {
    const [size, start] = [view.getUint32(at + 18, true), at + 30 + view.getUint16(at + 26, true)];
    yield [decoder.decode(zip.subarray(at + 30, start)), zip.subarray(start, (at = start + size))];
  }
}

function install(FS, name, data) {
  FS.mkdirTree((SITE + name).replace(/[^/]*$/, ""));
  FS.writeFile(SITE + name, data, { canOwn: true });
}

async function startPyodide({ files, heap }, options) {
  const load = (name) =>
    import(URL.createObjectURL(new Blob([files[name]], { type: "text/javascript" })));
  const [{ loadPyodide }, core] = await Promise.all(["pyodide.mjs", "pyodide.asm.mjs"].map(load));
  const module = files["pyodide.asm.wasm"];
  self.fetch = async () => ({ ok: true, arrayBuffer: async () => files["python_stdlib.zip"] });
  WebAssembly.instantiateStreaming = async (_, imports) => ({
    module,
    instance: await WebAssembly.instantiate(module, imports),
  });

  // Linked before Python starts, NumPy's modules have the same addresses in every worker. So a
  // saved heap fits them all, and no later import can outdate it.
  function onRuntimeInitialized() {
    const { FS } = this;
    const device = FS.makedev(60, 0); // Pyodide numbers its own from 64 on, without end.
    FS.registerDevice(device, { write: fromPython });
    FS.mkdev("/dev/host", device);
    for (const name of Object.keys(files).filter((name) => name.endsWith(".so"))) {
      const flags = { nodelete: true, allowUndefined: true };
      install(FS, name, "");
      this.preloadedWasm[SITE + name] = this.loadWebAssemblyModule(files[name], flags, SITE + name, {});
    }
    if (heap) this._malloc(heap.length); // Makes room for it.
  }

  pyodide = await loadPyodide({
    indexURL: "https://pyodide.invalid/",
    lockFileContents: { info: { abi_version: "2026_0" }, packages: {} },
    createPyodideModule: (settings) => core.default({ ...settings, onRuntimeInitialized }),
    jsglobals: {},
    stdin: () => null,
    stdout() {},
    stderr() {},
    env: { PYTHONHASHSEED: "0", PYTHONDONTWRITEBYTECODE: "1", PYTHONINSPECT: "" },
    _loadSnapshot: heap,
    ...options,
  });
  install(pyodide.FS, "_host.py", HOST);
  for (const name of Object.keys(files).filter((name) => name.startsWith("site-"))) {
    for (const member of members(files[name])) install(pyodide.FS, ...member);
  }
}

// Replaces NumPy's loops for 32-bit integers by ones that raise a flag when a result does not
// fit. guest.py says where the loops and the flag are.
function watchIntegers({ flag, loops = {} }) {
  const operations = {
    add: (a, b) => a + b,
    subtract: (a, b) => a - b,
    multiply: (a, b) => a * b,
    power: (a, b) => a ** b,
    left_shift: (a, b) => a * 2 ** b,
    square: (a) => a * a,
  };
  const { _module } = pyodide;
  for (const [address, name] of Object.entries(loops)) {
    const [operation, original] = [operations[name], _module.wasmTable.get(+address)];
    const last = operation.length;
    function loop(operands, size, steps, extra) {
      const heap = _module.HEAP32;
      const [first, step] = [operands >>> 2, steps >>> 2];
      let [a, b, out] = [heap[first], heap[first + 1], heap[first + last]];
      for (let left = heap[size >>> 2]; left > 0; left--) {
        if (name === "power" && heap[b >>> 2] < 0) return original(operands, size, steps, extra);
        const result = operation(heap[a >>> 2], heap[b >>> 2]);
        heap[out >>> 2] = result;
        if (result !== (result | 0)) heap[flag >>> 2] = 1;
        a += heap[step];
        b += heap[step + 1];
        out += heap[step + last];
      }
    }
    _module.wasmTable.set(+address, _module.convertJsFunctionToWasm(loop, "vpppp"));
  }
}

function limitMemory(bytes) {
  const grow = WebAssembly.Memory.prototype.grow;
  WebAssembly.Memory.prototype.grow = function (pages) {
    if (this.buffer.byteLength + pages * 65536 > bytes) throw new RangeError("Out of memory");
    return grow.call(this, pages);
  };
}

// A worker has no other way to these, so what is deleted here is gone for good.
function keepOnlyTheLanguage() {
  const kept = new RegExp(
    "^(globalThis|self|undefined|NaN|Infinity|Object|Function|Boolean|Number|BigInt|String|" +
      "Symbol|RegExp|Date|Math|JSON|Reflect|Proxy|Promise|\\w*Array|ArrayBuffer|DataView|" +
      "(Weak)?(Map|Set)|WeakRef|\\w*Error|is(NaN|Finite)|parse(Int|Float)|WebAssembly|" +
      "Text(En|De)coder|performance|crypto|constructor|onmessage)$",
  );
  for (let scope = self; scope !== Object.prototype; scope = Object.getPrototypeOf(scope)) {
    for (const name of Object.getOwnPropertyNames(scope)) {
      if (!kept.test(name)) Reflect.deleteProperty(scope, name);
    }
  }
  self.console = new Proxy({}, { get: () => () => {} });
}

async function boot({ imports, memory_mb, image }) {
  const wanted = image === true;
  if (imports) {
    send({ stage: "python" });
    image = { files: Object.fromEntries(await Promise.all(given)) };
    await startPyodide(image, { _makeSnapshot: wanted });
    send({ stage: "numpy" });
    python(`
import gc, importlib
gc.disable()
importlib.invalidate_caches()
import json, pathlib, _host, ${imports}
pathlib.Path("/watched").write_text(json.dumps(_host.watched))
_host.clean()
gc.freeze()
gc.enable()`);
    image.watched = JSON.parse(decoder.decode(pyodide.FS.readFile("/watched")));
    if (wanted) image.heap = pyodide.makeMemorySnapshot();
  } else {
    await startPyodide(image);
  }
  watchIntegers(image.watched);
  if (memory_mb) {
    saved = pyodide._module.HEAPU8.slice(0, pyodide._module._sbrk(0));
    limitMemory(saved.length + memory_mb * 2 ** 20);
  }
  keepOnlyTheLanguage();
  if (wanted) send({ ready: true, image }, [image.heap.buffer]);
  else send({ ready: true });
}

function reset() {
  const { FS, _module } = pyodide;
  for (const stream of FS.streams.slice(3)) if (stream) FS.close(stream);
  _module.HEAPU8.set(saved);
  python("import _host; _host.clean()");
}

self.onmessage = async ({ data: message }) => {
  try {
    if (message.file) return given.push(prepare(message.file, message.data));
    if (message.boot) return await boot(message.boot);
    if (message.reset) reset();
    pyodide.FS.writeFile("/request", message.data, { canOwn: true });
    python(`_host.call("${message.call}", ${JSON.stringify(message.options ?? {})})`);
  } catch (error) {
    send({ fatal: String(error?.message ?? error) });
  }
};
