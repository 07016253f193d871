/** A sorted set with exact ranks and ranges. */
package io.shmsketch.ordered;
