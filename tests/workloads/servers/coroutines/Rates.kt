@file:JvmName("Rates")

package shop

import com.sun.net.httpserver.HttpExchange
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.SupervisorJob
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.delay
import kotlinx.coroutines.launch
import kotlinx.coroutines.sync.Mutex
import kotlinx.coroutines.sync.withLock
import kotlinx.coroutines.withContext

private val rates: Mutex = Mutex()

private suspend fun load(milliseconds: Long): Unit = withContext(Dispatchers.IO) {
    Thread.sleep(milliseconds) // cause: load
}

private suspend fun refresh(): Unit = rates.withLock {
    delay(400) // cause: refresh
}

private suspend fun convert(): Int {
    load(3)
    return rates.withLock { 1 }
}

private suspend fun profile(): List<Unit> = coroutineScope {
    awaitAll(async { load(5) }, async { load(300) })
}

private suspend fun serve(exchange: HttpExchange) {
    when (exchange.requestURI.path) {
        "/refresh" -> refresh()
        "/profile" -> profile()
        else -> convert()
    }
    PlainServer.reply(exchange, 200, "done")
}

/** The handler launches a coroutine and returns. */
fun main() {
    val scope = CoroutineScope(SupervisorJob() + Dispatchers.Default)
    val server = PlainServer.create(null)
    server.createContext("/") { exchange -> scope.launch { serve(exchange) } }
    server.start()
    Service.serve(server.address.port)
}
