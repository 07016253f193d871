/**
 * Runs commands one at a time on the event loop, as Redis does, and keeps the long ones from
 * holding up the rest.
 */
package io.shmsketch.server.internal.dispatch;
