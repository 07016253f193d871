"""One of the racers of KillRaceTest. The arguments are the socket, the burst and the period."""
import sys
import time

import redis

socket, burst, period = sys.argv[1:]
r = redis.Redis(unix_socket_path=socket)
won, permits, unknown = [], 0, {"SADD": 0, "CL.THROTTLE": 0}


def stopped():
    """Waits until the server answers."""
    while True:
        try:
            return r.sismember("numbers", "stop")
        except redis.ConnectionError:
            time.sleep(0.01)


def attempt(*command):
    try:
        return r.execute_command(*command)
    except redis.ConnectionError:
        unknown[command[0]] += 1
        stopped()
        return None


print("ready", flush=True)
while not stopped():
    for _ in range(100):
        number = time.time_ns() // 1_000_000
        if attempt("SADD", "numbers", number) == 1:
            won.append(number)
            decision = attempt("CL.THROTTLE", "api", burst, 1, period)
            permits += decision is not None and decision[0] == 0
print(permits, unknown["SADD"], unknown["CL.THROTTLE"], *won, sep="\n")
