/* What the queries of one handle remember of a window's past, for one counter and two slices.

   A writer may be late, and add to a slice that has ended. If it sees that afterwards, it raises the
   count of amendments. A query trusts what is remembered only under its own stamp, which is made of
   the slice and that count. It must find all that was acknowledged before it began.

   BROKEN_NO_AMENDMENT  leaves the count alone.
   BROKEN_AMEND_FIRST   looks at the time, and raises the count, before it writes.
   BROKEN_STAMP_LAST    reads the stamp after the slice that it remembers. */
byte current, word[2], amendments;
byte stamp_kept, past_kept;
byte acknowledged;

inline amend() {
#ifndef BROKEN_NO_AMENDMENT
  if :: current != mine -> amendments++ :: else fi
#else
  skip
#endif
}

active [2] proctype add() {
  byte mine;
  mine = current;
#ifdef BROKEN_AMEND_FIRST
  amend();
  word[mine]++;
#else
  word[mine]++;
  amend();
#endif
  acknowledged++
}

active [2] proctype query() {
  byte before, stamp, past;
  before = acknowledged;
  if :: current == 0 -> goto done :: else fi;
  stamp = amendments + 1;
  atomic { if :: stamp_kept == stamp -> past = past_kept; goto answer :: else fi }
  past = word[0];
#ifdef BROKEN_STAMP_LAST
  stamp = amendments + 1;
#endif
  atomic { stamp_kept = stamp; past_kept = past }
answer:
  assert(past + word[1] >= before);
done:
  skip
}

active proctype clock() {
  current++
}
