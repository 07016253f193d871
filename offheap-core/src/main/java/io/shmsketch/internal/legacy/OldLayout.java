package io.shmsketch.internal.legacy;

import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.internal.format.CrashEffect;
import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.List;
import java.util.function.Function;

/**
 * A layout that an earlier release wrote, and that is only read now. It says how its bytes differ,
 * and leaves all else to the layout that has taken its place. A handle on it copies itself into
 * that one, which is how a store migrates the file for its first writer.
 *
 * @param parameters the values that its header stores
 * @param reader makes a handle that reads the old bytes
 */
public record OldLayout<T extends Sketch>(
    Layout<T> upgraded,
    int version,
    List<Parameter> parameters,
    long bodyBytes,
    boolean grows,
    Function<Attachment, T> reader)
    implements Layout<T> {

  @Override
  public T attach(Attachment attachment) {
    return reader.apply(attachment);
  }

  @Override
  public TypeDescriptor<T> type() {
    return upgraded.type();
  }

  @Override
  public String accuracy() {
    return upgraded.accuracy();
  }

  @Override
  public HashFunction hashFunction() {
    return upgraded.hashFunction();
  }

  @Override
  public int maxKeyBytes() {
    return upgraded.maxKeyBytes();
  }

  @Override
  public KeyType keyType() {
    return upgraded.keyType();
  }

  @Override
  public boolean hasTime() {
    return upgraded.hasTime();
  }

  @Override
  public CrashEffect crashEffect() {
    return upgraded.crashEffect();
  }
}
