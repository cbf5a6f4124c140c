// The grading page, which holds one guest at a time. backend.py calls these, after guest.js.
({ settings, names, imports }) => {
  const { memory_mb } = settings;
  let guest, image, ended;

  window.box = {
    // The image is taken before any student's code has reached the page.
    async start() {
      const read = async (file) => [names[file.name], new Uint8Array(await file.arrayBuffer())];
      const files = await Promise.all([...document.querySelector("input").files].map(read));
      guest = new Guest(settings);
      ({ image } = await guest.boot({ imports, memory_mb, image: true }, files));
    },

    async replace() {
      guest.stop();
      guest = new Guest(settings);
      await guest.boot({ image, memory_mb });
    },

    call(message) {
      ended = new Promise((end) => guest.call({ ...message, data: fromBase64(message.data) }, ({ over }) => over && end()));
      return box.report(50);
    },

    // At the end of the run, or after so many milliseconds.
    async report(pause) {
      await Promise.race([ended, new Promise((resolve) => setTimeout(resolve, pause))]);
      return guest.report;
    },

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
