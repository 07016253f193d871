// One of the racers of KillRaceTest. The arguments are the socket, the burst and the period.
const { setTimeout: sleep } = require("node:timers/promises");
const { createClient } = require("redis");

const [path, burst, period] = process.argv.slice(2);
const unknown = { SADD: 0, "CL.THROTTLE": 0 };
const won = [];
let permits = 0;

// With no queue while it is offline, the client never sends a command behind our back.
const r = createClient({ socket: { path, reconnectStrategy: () => 10 }, disableOfflineQueue: true });
r.on("error", () => {});

// Waits until the server answers.
async function stopped() {
  for (;;) {
    try {
      return await r.sIsMember("numbers", "stop");
    } catch {
      await sleep(10);
    }
  }
}

async function attempt(...command) {
  try {
    return await r.sendCommand(command);
  } catch {
    unknown[command[0]]++;
    await stopped();
    return null;
  }
}

(async () => {
  console.log("ready");
  await r.connect();
  for (let tries = 0; tries % 100 !== 0 || !(await stopped()); tries++) {
    const number = String(Date.now());
    if ((await attempt("SADD", "numbers", number)) === 1) {
      won.push(number);
      if ((await attempt("CL.THROTTLE", "api", burst, "1", period))?.[0] === 0) permits++;
    }
  }
  console.log([permits, unknown.SADD, unknown["CL.THROTTLE"], ...won].join("\n"));
  await r.disconnect();
})();
