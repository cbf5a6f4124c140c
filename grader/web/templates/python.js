// The page's Python, in two workers. The judge's never runs a student's code.
// The student's starts from an image of the judge's, so that a new one is soon ready.

const encode = (text) => new TextEncoder().encode(text);
const decode = (bytes) => new TextDecoder().decode(bytes);
const CANCELLED = Symbol();
// A run that is no longer wanted may finish within this time, which is cheaper than a new worker.
const GRACE_MS = 400;

function fromBase64(text) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

async function unpack(base64) {
  const stream = new Blob([fromBase64(base64)]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

// A message to or from checking.py is a line of JSON, then any bytes.
async function frame(header, ...bytes) {
  return new Uint8Array(await new Blob([JSON.stringify(header), "\n", ...bytes]).arrayBuffer());
}

function unframe(data) {
  const end = data.indexOf(10);
  return [JSON.parse(decode(data.subarray(0, end))), data.slice(end + 1)];
}

// One worker.js. It takes one message at a time.
class Guest {
  constructor(address) {
    this.worker = new Worker(address, { type: "module" });
  }

  send(message, onNews = () => {}) {
    return new Promise((resolve, reject) => {
      this.fail = reject;
      this.worker.onerror = (event) => reject(new Error(event.message ?? "The worker was refused."));
      this.worker.onmessage = ({ data }) => {
        if ("fatal" in data) reject(new Error(data.fatal));
        else if (data.ready || data.answer) resolve(data);
        else onNews(data);
      };
      this.worker.postMessage(message);
    });
  }

  stop(reason) {
    this.worker.onmessage = null;
    this.worker.terminate();
    this.fail(reason);
  }
}

class Python {
  // `files` is a promise of what worker.js boots from.
  constructor({ worker, module, memory_mb }, files, onStage) {
    Object.assign(this, { address: worker, memory_mb, turn: Promise.resolve(), latest: null });
    this.ready = this.calls = (async () => {
      this.judge = new Guest(worker);
      const refused = new Promise((_, reject) => (this.judge.worker.onerror = reject));
      const boot = { files: await Promise.race([files, refused]), module, image: true };
      ({ image: this.image } = await this.judge.send({ boot }, ({ stage }) => onStage(stage)));
      this.student = this.copy(memory_mb);
      await this.judge.send({ call: "warm", data: await frame({}) });
    })();
  }

  async copy(memory_mb) {
    const guest = new Guest(this.address);
    await guest.send({ boot: { image: this.image, memory_mb } });
    return guest;
  }

  // Calls a function of checking.py, after those that were called before.
  ask(call, header, ...bytes) {
    const answer = this.calls.then(async () => {
      const data = await frame(header, ...bytes);
      const { answer } = await this.judge.send({ call, data }).catch(async (error) => {
        this.judge.stop();
        this.judge = await this.copy();
        throw error;
      });
      const [reply, rest] = unframe(answer);
      if (reply.refusal) throw reply;
      return [reply, rest];
    });
    this.calls = answer.catch(() => this.ready);
    return answer;
  }

  // Does something that runs the student's code, in place of whatever was under way.
  perform(request) {
    this.cancel();
    this.latest = request;
    const done = this.turn.then(async () => {
      let step;
      const wanted = () => {
        if (this.latest !== request) throw CANCELLED;
      };
      await this.ready;
      wanted();
      for (step = await this.ask("begin", request); step[0].job; ) {
        const guest = await this.student;
        wanted();
        const outcome = await this.run(guest, ...step);
        wanted();
        step = await this.ask("resume", ...outcome);
      }
      return step;
    });
    this.turn = done.catch(() => {});
    return done;
  }

  cancel() {
    const { running } = this;
    this.latest = null;
    setTimeout(() => running && running === this.running && running("cancelled"), GRACE_MS);
  }

  // Runs one job within its limits, and says how it ended.
  async run(guest, { fresh, seconds }, data) {
    const outcome = { stopped: null, statement: null, doubt: "", printed: 0 };
    const output = [];
    const stop = (this.running = (reason) => guest.stop(reason));
    let timer;
    const allow = (time) => {
      clearTimeout(timer);
      // If this page was busy or asleep, news of the run may still be on its way.
      timer = setTimeout(() => (timer = setTimeout(stop, GRACE_MS, "time")), 1000 * time);
    };
    const onNews = ({ event, data }) => {
      if (event === "doubt") outcome.doubt = decode(data);
      if (event === "output") {
        output.push(data);
        outcome.printed += data.length;
      }
      if (event === "progress") {
        const [statement, time] = decode(data).split(" ").map(Number);
        outcome.statement = statement < 0 ? null : statement;
        allow(statement < 0 ? seconds : time);
      }
    };
    try {
      if (fresh) guest.worker.postMessage({ reset: true });
      allow(seconds);
      const { answer } = await guest.send({ call: "answer", data }, onNews);
      return [outcome, ...output, answer];
    } catch (reason) {
      guest.stop();
      this.student = this.copy(this.memory_mb);
      return [{ ...outcome, ...(reason instanceof Error ? { stopped: "crash", doubt: reason.message } : { stopped: reason }) }, ...output];
    } finally {
      clearTimeout(timer);
      this.running = null;
    }
  }
}
