/** Filters, which answer whether a key has been seen. */
package io.shmsketch.membership;
