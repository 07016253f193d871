package io.shmsketch.server.internal.keyspace;

import io.shmsketch.Sketch;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.server.internal.resp.Bytes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Goes through the keys a few at a time: the files first, and then the strings. An even cursor is
 * twice the number of the next file's entry, and an odd one holds a cursor of the strings' table. A
 * {@code SET} can turn a file into a string, so in this order such a key is not missed.
 */
public final class Listing {
  private final Keyspace keys;
  private final Index index;

  Listing(Keyspace keys, Index index) {
    this.keys = keys;
    this.index = index;
  }

  /**
   * Passes on one file's key, or about {@code count} strings' keys. Returns the next cursor, which
   * is 0 at the end as at the start.
   *
   * @param type the only type that is wanted, if any
   */
  public long step(long cursor, int count, @Nullable String type, Consumer<Bytes> action)
      throws IOException {
    if ((cursor & 1) == 0) {
      Entry entry = index.firstFrom(cursor >>> 1);
      if (entry == null) {
        return 1;
      }
      if (isListed(entry, type)) {
        action.accept(entry.key);
      }
      return (entry.number + 1) << 1;
    }
    ExactMap strings = keys.stringsIfAny();
    if (strings == null || (type != null && !type.equalsIgnoreCase(Types.STRING))) {
      return 0;
    }
    List<Bytes> found = new ArrayList<>();
    long next = strings.scan(cursor >>> 1, count, (key, value) -> found.add(Bytes.of(key.bytes())));
    for (Bytes key : found) {
      Entry file = index.get(key); // A file that hides the string need not be opened.
      if (file == null ? !keys.hidesString(key) : !isListed(file, null)) {
        action.accept(key);
      }
    }
    return next == 0 ? 0 : (next << 1) | 1;
  }

  /** Opens the file only if it must, since there may be far more than can be kept open. */
  private boolean isListed(Entry entry, @Nullable String type) throws IOException {
    if (entry.isOver() || (!entry.shrunk && type == null)) {
      return !entry.isOver();
    }
    Sketch sketch = index.open(entry);
    return sketch != null
        && !Keyspace.isEmptied(entry, sketch)
        && (type == null || type.equalsIgnoreCase(Types.nameOf(sketch)));
  }
}
