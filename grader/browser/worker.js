// A module worker that boots Pyodide from bytes, and calls the functions of one Python module.
// It fetches nothing. Once students' code has run in it, believe nothing that it says.
//
//   {boot: {files, module, memory_mb?, image?}}  ->  {stage}, ..., then {ready, image?}
//   {call, data}   runs module.call(data)        ->  {event, data}, ..., then {answer}
//   {reset: true}  goes back to the state after booting
//   {fatal: text}  means that Python is dead: start another worker
//
// Booting with `image: true` also returns an image. A worker that is given that image in its
// place, and no files, is ready ten times sooner. Images use private parts of the pinned Pyodide.

const SITE = "/lib/python3.14/site-packages/";
const send = self.postMessage.bind(self);
const decoder = new TextDecoder();
let pyodide, saved;

// Python's side. It passes bytes through files, so that JavaScript never holds a pointer into a
// heap that is about to be replaced.
const HOST = `
import os, shutil, traceback

watched = {}

def post(kind, data, os=os, open=open):
    with open("/dev/host", "wb", 0) as host:
        host.write(kind.encode() + b"\\n" + (data.encode() if isinstance(data, str) else data))

def call(name, open=open):
    try:
        with open("/request", "rb") as request:
            data = request.read()
        post("answer", getattr(module, name)(data))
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
  if (kind === "answer") send({ answer: data }, [data.buffer]);
  else if (kind === "fatal") send({ fatal: decoder.decode(data) });
  else send({ event: kind, data });
  return length;
}

async function compile(files) {
  const image = { files: { ...files }, modules: {}, site: [] };
  for (const name of Object.keys(files).sort().filter((name) => /\.(so|wasm)$/.test(name))) {
    image.modules[name] = await WebAssembly.compile(files[name]);
    delete image.files[name];
  }
  return image;
}

async function startPyodide({ files, modules, site, heap }, options) {
  const load = (name) =>
    import(URL.createObjectURL(new Blob([files[name]], { type: "text/javascript" })));
  const [{ loadPyodide }, core] = await Promise.all(["pyodide.mjs", "pyodide.asm.mjs"].map(load));
  const { "pyodide.asm.wasm": module, ...libraries } = modules;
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
    const write = (path, data) => {
      FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
      FS.writeFile(path, data, { canOwn: true });
    };
    for (const [path, data] of site) write(path, data);
    for (const [name, library] of Object.entries(libraries)) {
      const [path, flags] = [SITE + name, { nodelete: true, allowUndefined: true }];
      write(path, "");
      this.preloadedWasm[path] = this.loadWebAssemblyModule(library, flags, path, {});
    }
    if (heap) this._malloc(heap.length); // Makes room for it.
  }

  return loadPyodide({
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
}

function filesUnder(folder) {
  const { FS } = pyodide;
  return FS.readdir(folder)
    .filter((name) => !name.startsWith("."))
    .flatMap((name) => {
      const path = folder + name;
      return FS.isDir(FS.stat(path).mode) ? filesUnder(`${path}/`) : [[path, FS.readFile(path)]];
    });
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

async function boot({ files, module, memory_mb, image }) {
  const wanted = image === true;
  if (files) {
    send({ stage: "python" });
    image = await compile(files);
    const { "site-packages.zip": packages, ...rest } = image.files;
    image.files = rest;
    pyodide = await startPyodide(image, { _makeSnapshot: wanted });
    send({ stage: "numpy" });
    pyodide.FS.writeFile(`${SITE}_host.py`, HOST);
    pyodide.FS.writeFile("/tmp/site.zip", packages);
    python(`
import gc, importlib, json, pathlib, shutil
shutil.unpack_archive("/tmp/site.zip", "${SITE}")
importlib.invalidate_caches()
import _host
_host.module = importlib.import_module("${module}")
pathlib.Path("/watched").write_text(json.dumps(_host.watched))
_host.clean()
gc.collect()
gc.freeze()`);
    image.watched = JSON.parse(decoder.decode(pyodide.FS.readFile("/watched")));
    if (wanted) Object.assign(image, { site: filesUnder(SITE), heap: pyodide.makeMemorySnapshot() });
  } else {
    pyodide = await startPyodide(image);
  }
  watchIntegers(image.watched);
  saved = pyodide._module.HEAPU8.slice(0, pyodide._module._sbrk(0));
  if (memory_mb) limitMemory(saved.length + memory_mb * 2 ** 20);
  keepOnlyTheLanguage();
  send({ ready: true, image: wanted ? image : undefined });
}

function reset() {
  const { FS, _module } = pyodide;
  for (const stream of FS.streams.slice(3)) if (stream) FS.close(stream);
  _module.HEAPU8.set(saved);
  python("import _host; _host.clean()");
}

self.onmessage = async ({ data: message }) => {
  try {
    if (message.boot) await boot(message.boot);
    else if (message.reset) reset();
    else {
      pyodide.FS.writeFile("/request", message.data, { canOwn: true });
      python(`_host.call("${message.call}")`);
    }
  } catch (error) {
    send({ fatal: String(error?.message ?? error) });
  }
};
