// The page's Python, in two workers. The judge's never runs a student's code.
// The student's starts from an image of the judge's, so that a new one is soon ready.

const CANCELLED = Symbol();
// A run that is no longer wanted may finish within this time, which is cheaper than a new worker.
const GRACE_MS = 400;

class Python {
  // `files` yields what worker.js boots from.
  constructor({ limits, imports }, files, onStage) {
    Object.assign(this, { limits, turn: Promise.resolve(), latest: null });
    this.ready = this.calls = (async () => {
      this.judge = new Guest({ ...limits, answer_bytes: Infinity });
      ({ image: this.image } = await this.judge.boot({ imports, image: true }, files, onStage));
      this.newStudent();
      await this.call("warm", null);
    })();
  }

  newStudent() {
    this.student = new Guest(this.limits).boot({ image: this.image, memory_mb: this.limits.memory_mb });
  }

  // Calls a function of checking.py.
  async call(name, request) {
    const message = { call: `grader.web.checking:${name}`, data: new TextEncoder().encode(JSON.stringify(request)) };
    const { answer, doubt } = await new Promise((resolve) => this.judge.call(message, resolve));
    if (!answer) {
      this.judge.stop();
      this.judge = await new Guest(this.judge.limits).boot({ image: this.image });
      throw new Error(doubt);
    }
    const reply = JSON.parse(new TextDecoder().decode(answer));
    if (reply.refusal) throw reply;
    return reply;
  }

  // The same, after those that were asked for before.
  ask(name, request) {
    const answer = this.calls.then(() => this.call(name, request));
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
      for (step = await this.ask("begin", request); step.job; ) {
        const guest = await this.student;
        wanted();
        const run = await this.run(guest, step);
        wanted();
        step = await this.ask("resume", run);
      }
      return step;
    });
    this.turn = done.catch(() => {});
    return done;
  }

  cancel() {
    const { running } = this;
    this.latest = null;
    setTimeout(() => running && running === this.running && running("time"), GRACE_MS);
  }

  // Runs one job within its limits, and says how it ended.
  async run(guest, { job, fresh, seconds }) {
    let timer;
    const stopped = await new Promise((end) => {
      const allow = (time) => {
        clearTimeout(timer);
        // If this page was busy or asleep, news of the run may still be on its way.
        timer = setTimeout(() => (timer = setTimeout(end, GRACE_MS, "time")), 1000 * time);
      };
      this.running = end;
      allow(seconds);
      guest.call({ call: "grader.browser.guest:answer", data: fromBase64(job), reset: fresh }, ({ over, progress }) => {
        const [statement, time] = progress.split(" ").map(Number);
        if (over) end(null);
        else allow(statement >= 0 ? time : seconds);
      });
    });
    clearTimeout(timer);
    this.running = null;
    if (!guest.run.answer) {
      guest.stop();
      this.newStudent();
    }
    return { ...guest.report, stopped };
  }
}
