// One worker.js, as its page sees it. Whatever it sends, only bytes and short texts get through.

function toBase64(bytes) {
  if (bytes.toBase64) return bytes.toBase64();
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

function fromBase64(text) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text);
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return bytes;
}

class Guest {
  // `limits` are those of bundle.py's `settings`.
  constructor(limits) {
    this.limits = limits;
    this.worker = new Worker(limits.worker, { type: "module" });
    this.worker.onmessage = ({ data }) => this.hear(data ?? {});
    this.worker.onerror = ({ message }) => this.hear({ fatal: message ?? "The worker was refused." });
  }

  // Resolves to this guest, with its `image` if that was asked for. `files` yields names and bytes.
  boot(options, files = [], onStage) {
    return new Promise((resolve, reject) => {
      this.hear = ({ stage, ready, image, fatal }) => {
        if (stage) onStage?.(stage);
        else if (ready) resolve(Object.assign(this, { image }));
        else reject(new Error(fatal));
      };
      this.give(files).then(() => this.worker.postMessage({ boot: options }), reject);
    });
  }

  async give(files) {
    for await (const [file, data] of files) this.worker.postMessage({ file, data }, [data.buffer]);
  }

  // Calls `onNews` when a statement begins, and when the run is over.
  call(message, onNews) {
    const { output_bytes, answer_bytes } = this.limits;
    const text = (bytes) => new TextDecoder().decode(bytes.slice(0, 100));
    const run = (this.run = { over: false, steps: 0, progress: "", doubt: "", answer: null, output: new Uint8Array(output_bytes), printed: 0 });
    this.hear = ({ event, data, fatal }) => {
      if (run.over) return;
      if (!(data instanceof Uint8Array)) {
        Object.assign(run, { over: true, doubt: typeof fatal === "string" ? fatal.slice(-2000) : run.doubt });
      } else if (event === "output") {
        const kept = data.subarray(0, output_bytes - run.printed);
        run.output.set(kept, run.printed);
        run.printed += kept.length;
      } else if (event === "progress") Object.assign(run, { progress: text(data), steps: run.steps + 1 });
      else if (event === "doubt") run.doubt = text(data);
      else if (event === "answer") Object.assign(run, { over: true, answer: data.length > answer_bytes ? null : data });
      if (run.over || event === "progress") onNews(run);
    };
    this.worker.postMessage(message);
  }

  // The latest run so far, as outcome.py's Run.
  get report() {
    const { answer, output, printed, ...rest } = this.run;
    return { ...rest, answer: answer && toBase64(answer), output: toBase64(output.subarray(0, printed)) };
  }

  stop() {
    this.hear = () => {};
    this.worker.terminate();
  }
}
