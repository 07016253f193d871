package io.shmsketch.internal.type;

import io.shmsketch.internal.memory.Memory;

/**
 * What a handle is built from.
 *
 * @param afterCrash whether the memory may mix words from different moments
 */
public record Attachment(Header header, Memory memory, boolean afterCrash) {}
