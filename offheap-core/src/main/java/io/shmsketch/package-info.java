/** What every structure shares: handles, specs, keys, statistics and errors. */
package io.shmsketch;
