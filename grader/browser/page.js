// The grading page's side of one worker at a time. It passes on bytes and short texts, and
// nothing else, whatever the worker sends.
({ script, names, memory_mb, output_bytes, answer_bytes }) => {
  const address = `data:text/javascript,${encodeURIComponent(script)}`;
  const text = (bytes) => new TextDecoder().decode(bytes.slice(0, 100));
  let worker, image, run, wake, timer;

  function toBase64(bytes) {
    const parts = [];
    for (let at = 0; at < bytes.length; at += 8192) {
      parts.push(String.fromCharCode.apply(null, bytes.subarray(at, at + 8192)));
    }
    return btoa(parts.join(""));
  }

  function fromBase64(base64) {
    const characters = atob(base64);
    const bytes = new Uint8Array(characters.length);
    for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
    return bytes;
  }

  // Most statements are over long before, and then need no report.
  function wakeSoon() {
    timer ??= setTimeout(() => {
      timer = undefined;
      wake();
    }, 50);
  }

  function hear({ data: message }) {
    if (run.over) return;
    const { event, data, answer, fatal } = message ?? {};
    if (event === "output" && data instanceof Uint8Array) {
      const kept = data.subarray(0, output_bytes - run.printed);
      run.output.set(kept, run.printed);
      run.printed += kept.length;
    } else if (event === "progress" && data instanceof Uint8Array) {
      run.progress = text(data);
      run.steps++;
      wakeSoon();
    } else if (event === "doubt" && data instanceof Uint8Array) {
      run.doubt = text(data);
    } else if (!event) {
      run.over = true;
      if (answer instanceof Uint8Array && answer.length <= answer_bytes) run.answer = answer;
      if (typeof fatal === "string") run.doubt = fatal.slice(-2000);
      wake();
    }
  }

  const boot = (options) =>
    new Promise((resolve, reject) => {
      worker = new Worker(address, { type: "module" });
      worker.onerror = (error) => reject(new Error(error.message ?? "The worker did not load."));
      worker.onmessage = ({ data }) => {
        if (data.fatal) reject(new Error(data.fatal));
        if (data.ready) resolve(data.image);
      };
      worker.postMessage({ boot: { ...options, memory_mb } });
    });

  window.box = {
    // The image is taken before any student's code has reached the page.
    async start() {
      const given = document.querySelector("input").files;
      const files = {};
      for (const file of given) files[names[file.name]] = new Uint8Array(await file.arrayBuffer());
      image = await boot({ files, module: "_guest", image: true });
    },

    async replace() {
      worker.onmessage = null;
      worker.terminate();
      await boot({ image });
    },

    // Each call but the last only sets things up, and its empty answer is skipped.
    call({ reset, calls }) {
      run = { output: new Uint8Array(output_bytes), printed: 0, progress: "", steps: 0, doubt: "" };
      let skipped = calls.length - 1;
      worker.onmessage = (message) => (skipped-- > 0 && message.data?.answer) || hear(message);
      if (reset) worker.postMessage({ reset: true });
      for (const [call, data] of calls) worker.postMessage({ call, data: fromBase64(data) });
      return box.next(0);
    },

    // Waits for the end of the run, or for a statement that lasts.
    async next(seen) {
      if (!run.over) {
        if (run.steps > seen) wakeSoon();
        await new Promise((resolve) => (wake = resolve));
      }
      clearTimeout(timer);
      timer = undefined;
      return box.state(run.over);
    },

    state: (withOutput) => ({
      over: Boolean(run.over),
      steps: run.steps,
      progress: run.progress,
      doubt: run.doubt,
      answer: run.answer ? toBase64(run.answer) : null,
      output: withOutput ? toBase64(run.output.subarray(0, run.printed)) : "",
    }),

    // What a worker can reach when nothing has been taken from it, so by the browser's rules alone.
    reach({ server, file }) {
      async function attempt(server, file) {
        const opened = (thing, success) =>
          new Promise((resolve, reject) => ([thing[success], thing.onerror] = [resolve, reject]));
        const attempts = {
          "the network": [
            () => fetch(`http://${server}/`, { mode: "no-cors" }),
            () => import(`http://${server}/`),
            () => opened(new WebSocket(`ws://${server}/`), "onopen"),
          ],
          "a file": [() => fetch(file, { mode: "no-cors" }), () => import(file)],
          "the browser's storage": [
            () => opened(indexedDB.open("guard"), "onsuccess"),
            () => caches.open("guard"),
            () => navigator.storage.getDirectory(),
          ],
        };
        const reached = [];
        for (const [name, ways] of Object.entries(attempts)) {
          await Promise.any(ways.map(async (way) => way())).then(() => reached.push(name), Object);
        }
        postMessage(reached);
      }
      const code = `(${attempt})(...${JSON.stringify([server, file])})`;
      const bare = new Worker(`data:text/javascript,${encodeURIComponent(code)}`, { type: "module" });
      return new Promise((resolve, reject) => {
        bare.onmessage = ({ data }) => resolve(data);
        bare.onerror = () => reject(new Error("The guards could not be tried."));
      }).finally(() => bare.terminate());
    },
  };
}
