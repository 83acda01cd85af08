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

private suspend fun load(witness: Witness, millis: Long): Unit = withContext(Dispatchers.IO) {
    witness.step()
    Thread.sleep(millis) // cause: load
}

private suspend fun refresh(): Unit = rates.withLock {
    delay(400) // cause: refresh
}

private suspend fun convert(witness: Witness) {
    load(witness, 3)
    rates.withLock { witness.step() }
}

private suspend fun profile(witness: Witness): List<Unit> = coroutineScope {
    awaitAll(async { load(witness, 5) }, async { load(witness, 300) })
}

private suspend fun serve(exchange: HttpExchange) {
    val witness = Witness(exchange)
    when (exchange.requestURI.path) {
        "/refresh" -> refresh()
        "/profile" -> profile(witness)
        else -> convert(witness)
    }
    witness.step()
    PlainServer.reply(exchange, 200, witness.toString())
}

/** The handler launches a coroutine and returns. */
fun main() {
    val scope = CoroutineScope(SupervisorJob() + Dispatchers.Default)
    val server = PlainServer.create(null)
    server.createContext("/") { exchange -> scope.launch { serve(exchange) } }
    server.start()
    Service.serve(server.address.port)
}
