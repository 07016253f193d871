/* Two processes add two keys to one chain, whose records expire and whose two slots are reused.

   A record's name is its slot and the count of that slot's claims. A slot's other words are masked
   by the name, which is modelled by storing the name beside the data: a compare-and-set then fails
   once another record has written the word. An adder that loses its race leaves its record as the
   spare, which anyone may claim again at once. A live key must never be missed or added again.

   BROKEN_TIME_FIRST   reads the time before the head, so a new record can expire before an older.
   BROKEN_PLAIN_STORE  fills a record with plain stores, which may land in a reused slot.
   BROKEN_NO_RECHECK   does not check that a slot still holds the record that it has just read. */
#define TTL 2
#define END 3
#define SLOT(name) ((name) & 1)
#define HOLDS(name) (names[SLOT(name)] == (name))
#define KEY(name) (2 * SLOT(name))
#define LINK(name) (2 * SLOT(name) + 1)

byte time, head, spare, names[2], deadlines[2], writer[4], data[4];
byte liveUntil[2];              /* the deadline of each key's last add that succeeded */

inline claim(slot) {
  names[slot] = (names[slot] & 254) + 2 + slot;
  deadlines[slot] = now + TTL;
  record = names[slot]
}

inline write(at, value) {
#ifdef BROKEN_PLAIN_STORE
  atomic { writer[at] = record; data[at] = value }
#else
  do
  :: atomic { old = writer[at]; if :: !HOLDS(record) -> old = 0; break :: else fi }
     atomic { if :: writer[at] == old -> writer[at] = record; data[at] = value; old = 0; break :: else fi }
  od
#endif
}

proctype adder(byte left) {
  byte key, seen, now, record, old;
  bool same;
  do
  :: left == 0 -> break
  :: else ->
     atomic { left--; if :: key = 0 :: key = 1 fi }
again:
#ifdef BROKEN_TIME_FIRST
     now = time; atomic { seen = head; record = seen }
#else
     atomic { seen = head; record = seen; now = 0 } now = time;
#endif
     do
     :: record == 0 -> break
     :: else ->
        atomic { same = (data[KEY(record)] == key); old = data[LINK(record)] }
        atomic {
#ifdef BROKEN_NO_RECHECK
          if :: deadlines[SLOT(record)] <= now -> old = 0; same = false :: else fi;
#else
          if :: !HOLDS(record) || deadlines[SLOT(record)] <= now -> old = 0; same = false :: else fi;
#endif
          if :: same -> assert(liveUntil[key] > now); goto done :: else -> record = old; old = 0 fi
        }
     od;
     atomic {
       if
       :: spare != 0 && HOLDS(spare) -> claim(SLOT(spare)); spare = 0
       :: deadlines[0] <= now -> claim(0)
       :: deadlines[1] <= now -> claim(1)
       :: else -> goto done     /* The table is full. */
       fi
     }
     write(LINK(record), seen);
     write(KEY(record), key);
     atomic {
       if
       :: head == seen -> head = record; assert(liveUntil[key] <= time); liveUntil[key] = now + TTL
       :: else -> spare = record; goto again
       fi
     }
done:
     atomic { key = 0; seen = 0; now = 0; record = 0; old = 0; same = false }
  od
}

init {
  atomic { run adder(2); run adder(1) }
  do :: atomic { time < END -> time++ } :: break od
}
