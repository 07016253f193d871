package io.shmsketch.ordered;

import io.shmsketch.internal.format.CrashEffect;
import io.shmsketch.internal.kernel.sortedset.Scores;
import io.shmsketch.internal.skiplist.NodeLayout;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.CommonOptions;
import io.shmsketch.internal.type.KeyLimitedLayout;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.List;
import java.util.Optional;

/** The body is a skip list of the members, with their scores in the form of {@link Scores}. */
record SkipListLayout(NodeLayout nodes) implements KeyLimitedLayout<SkipListSet> {

  static final TypeDescriptor<SkipListSet> TYPE =
      new TypeDescriptor<>(
          "sorted-set",
          SkipListSet.class,
          words -> of(words[0], words[1]),
          List.of(CommonOptions.CAPACITY, CommonOptions.MAX_KEY_BYTES),
          options ->
              Spec.of(
                  of(options.integer(CommonOptions.CAPACITY), CommonOptions.maxKeyBytes(options))),
          keys -> SkipListSet.spec(keys, 24));

  static SkipListLayout of(long capacity, long maxKeyBytes) {
    return new SkipListLayout(NodeLayout.of(capacity, maxKeyBytes, 0));
  }

  @Override
  public TypeDescriptor<SkipListSet> type() {
    return TYPE;
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        Parameter.asked("capacity", nodes.capacity()),
        Parameter.asked("max-key-bytes", maxKeyBytes()));
  }

  @Override
  public long bodyBytes() {
    return nodes.bytes();
  }

  @Override
  public int maxKeyBytes() {
    return nodes.maxKeyBytes();
  }

  @Override
  public CrashEffect crashEffect() {
    return CrashEffect.TORN;
  }

  @Override
  public Optional<Layout<SkipListSet>> withCapacity(long capacity) {
    return Optional.of(of(capacity, nodes.maxKeyBytes()));
  }

  @Override
  public Layout<SkipListSet> withMaxKeyBytes(int maxKeyBytes) {
    return of(nodes.capacity(), maxKeyBytes);
  }

  @Override
  public String accuracy() {
    return "exact, for up to " + nodes.capacity() + " members";
  }

  @Override
  public SkipListSet attach(Attachment attachment) {
    return new SkipListSet(attachment, nodes);
  }
}
