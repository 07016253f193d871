package io.shmsketch.internal.type;

import io.shmsketch.KeyType;
import io.shmsketch.SketchFormatException;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.format.HeaderBytes;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;

/**
 * The offsets of one spec's fields in a header. A header has the sketch's own spec, and may have a
 * second one for the sketches that it holds.
 *
 * @param type the offset of the type's id, which the hash's id, the key type and the seed follow
 */
record SpecFields(int type, int parameters) {
  static final SpecFields OWN =
      new SpecFields(HeaderBytes.TYPE_OFFSET, HeaderBytes.PARAMETERS_OFFSET);
  static final SpecFields NESTED =
      new SpecFields(HeaderBytes.NESTED_TYPE_OFFSET, HeaderBytes.NESTED_PARAMETERS_OFFSET);

  private static final int HASH = HeaderBytes.HASH_OFFSET - HeaderBytes.TYPE_OFFSET;
  private static final int KEY_TYPE = HeaderBytes.KEY_TYPE_OFFSET - HeaderBytes.TYPE_OFFSET;
  private static final int SEED = HeaderBytes.SEED_OFFSET - HeaderBytes.TYPE_OFFSET;
  private static final List<KeyType> KEY_TYPES =
      List.of(KeyType.UNDECLARED, KeyType.TEXT, KeyType.LONG);

  boolean isPresentIn(ByteBuffer header) {
    return header.getChar(type) != 0;
  }

  /**
   * Reads the spec, which holds sketches of {@code nested} if that is present.
   *
   * @throws IllegalArgumentException if a value is impossible
   */
  Spec<?> read(ByteBuffer header, int layoutVersion, Optional<Spec<?>> nested)
      throws SketchFormatException {
    TypeDescriptor<?> stored = SketchTypes.stored(header.getChar(type), layoutVersion);
    long[] words = new long[HeaderBytes.MAX_PARAMETERS];
    for (int i = 0; i < words.length; i++) {
      words[i] = header.getLong(parameters + i * Long.BYTES);
    }
    int keys =
        Checks.intInRange("key type", header.getChar(type + KEY_TYPE), 0, KEY_TYPES.size() - 1);
    TypeDescriptor.Decoder<?> decoder = stored.decoder();
    Layout<?> layout =
        nested.isPresent() ? decoder.decode(words, nested.get()) : decoder.decode(words);
    return new Spec<>(layout, header.getLong(type + SEED), KEY_TYPES.get(keys));
  }

  void write(ByteBuffer header, Spec<?> spec) {
    Layout<?> layout = spec.layout();
    header.putChar(type, (char) SketchTypes.idOf(layout.type()));
    header.putChar(type + HASH, (char) layout.hashFunction().id());
    header.putChar(type + KEY_TYPE, (char) KEY_TYPES.indexOf(spec.keyType()));
    header.putLong(type + SEED, spec.seed());
    List<Parameter> values = layout.parameters();
    for (int i = 0; i < values.size(); i++) {
      header.putLong(parameters + i * Long.BYTES, values.get(i).word());
    }
  }
}
