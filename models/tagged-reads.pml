/* A reader of the transaction engine, which checks each word's tag and never writes. Every commit
   sets both data words to its own sequence, so a view is right if it reads the sequence it began at.
   -DBROKEN reads a pending commit without its log. */
byte sequence, entry[2], tag[2], value[2];
bit pending;

active proctype writer() {
  do
  :: sequence < 3 ->
     entry[0] = sequence + 1;
     entry[1] = sequence + 1;
     atomic { sequence++; pending = 1 }
     atomic { tag[0] = sequence; value[0] = entry[0] }
     atomic { tag[1] = sequence; value[1] = entry[1] }
     pending = 0
  :: else -> break
  od
}

active proctype reader() {
  byte began, seen[2], i;
  bit overlaid;
  atomic { began = sequence; overlaid = pending }
#ifdef BROKEN
  overlaid = 0;
#endif
  for (i : 0 .. 1) {
    if
    :: overlaid -> seen[i] = entry[i]
    :: else -> atomic { if :: tag[i] > began -> goto restart :: else -> seen[i] = value[i] fi }
    fi
  }
  if :: overlaid && (sequence != began || !pending) -> goto restart :: else fi;
  assert(seen[0] == began && seen[1] == began);
restart:
  skip
}
