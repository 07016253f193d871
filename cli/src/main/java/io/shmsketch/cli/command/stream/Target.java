package io.shmsketch.cli.command.stream;

import io.shmsketch.Sketch;
import io.shmsketch.cli.input.RecordFormat;
import io.shmsketch.cli.kind.Operation;

/** One sketch, with what a command does to it and what that needs from each record. */
record Target(Sketch sketch, Operation operation, RecordFormat format) {}
