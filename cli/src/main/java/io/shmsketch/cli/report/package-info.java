/** What {@code info} finds out about sketch files, and its layouts for people and programs. */
package io.shmsketch.cli.report;
