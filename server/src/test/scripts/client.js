// Uses the server through node-redis's own calls. The argument is the server's socket.
const { deepStrictEqual: same } = require("node:assert");
const { createClient } = require("redis");

(async () => {
  const r = createClient({ socket: { path: process.argv[2] } });
  await r.connect();
  same(await r.set("a", "1", { NX: true, EX: 100 }), "OK");
  same(await r.multi().incrBy("a", 2).sAdd("s", ["x", "y"]).exec(), [3, 2]);
  same(await r.hSet("h", { f: "v" }), 1);
  same({ ...(await r.hGetAll("h")) }, { f: "v" });
  same(await r.zAdd("z", { score: 1.5, value: "m" }), 1);
  same(await r.zRangeWithScores("z", 0, -1), [{ value: "m", score: 1.5 }]);
  same(Number(await r.pfAdd("p", ["x", "y"])), 1);

  same(await r.bf.mAdd("b", ["x", "x"]), [true, false]);
  const info = await r.bf.info("b");
  same(info.numberOfInsertedItems ?? info["Number of items inserted"], 1);
  same([await r.cf.add("c", "x"), await r.cf.del("c", "x")], [true, true]);
  await r.cms.initByProb("m", 0.01, 0.01);
  same(await r.cms.incrBy("m", { item: "x", incrementBy: 3 }), [3]);
  await r.topK.reserve("t", 1);
  await r.topK.add("t", ["x", "y", "y"]);
  same(await r.topK.listWithCount("t"), [{ item: "y", count: 2 }]);
  await r.tDigest.create("d");
  await r.tDigest.add("d", [1, 2, 3, 4]);
  same(await r.tDigest.cdf("d", [2.5]), [0.5]);

  // This client reads a cursor as a double, so a long scan shows that ours fit one.
  await r.mSet(Array.from({ length: 2000 }, (_, i) => ["many" + i, "v"]));
  const keys = new Set();
  for await (const found of r.scanIterator({ MATCH: "many*" })) [found].flat().forEach((key) => keys.add(key));
  same(keys.size, 2000);
  await r.quit();
  console.log("done");
})();
