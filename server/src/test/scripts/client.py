"""Uses the server through redis-py's own calls. The argument is the server's socket."""
import sys

import redis

r = redis.Redis(unix_socket_path=sys.argv[1], decode_responses=True)
assert r.set("a", 1, nx=True, ex=100)
assert r.pipeline().incrby("a", 2).expire("a", 50).sadd("s", "x", "y").execute() == [3, True, 2]
assert set(r.sscan_iter("s")) == {"x", "y"}
assert r.hset("h", mapping={"f": "v"}) == 1 and r.hgetall("h") == {"f": "v"}
assert r.zadd("z", {"m": 1.5}) == 1 and r.zrange("z", 0, -1, withscores=True) == [("m", 1.5)]
assert r.pfadd("p", "x", "y") == 1 and r.pfcount("p") == 2
assert r.info()["role"] == "master"

assert r.bf().create("b", 0.001, 1000)
assert r.bf().madd("b", "x", "x") == [1, 0] and r.bf().info("b").insertedNum == 1
assert r.cf().add("c", "x") and r.cf().delete("c", "x") and r.cf().info("c").insertedNum == 0
assert r.cms().initbyprob("m", 0.01, 0.01) and r.cms().incrby("m", ["x"], [3]) == [3]
assert r.cms().info("m").count == 3
assert r.topk().reserve("t", 1, 50, 4, 0.9)
r.topk().add("t", "x", "y", "y")
assert r.topk().list("t") == ["y"] and r.topk().info("t").k == 1
if redis.VERSION >= (4, 4):
    assert r.tdigest().create("d", 100) and r.tdigest().add("d", [10, 20])
else:  # These two calls have a form that Redis has since dropped.
    assert r.execute_command("TDIGEST.CREATE", "d") and r.execute_command("TDIGEST.ADD", "d", 10, 20)
assert abs(float(r.tdigest().max("d")) - 20) <= 0.2
assert r.execute_command("CL.THROTTLE", "api", 0, 1, 60) == [0, 1, 0, -1, 60]
print("done")
