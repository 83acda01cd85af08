fun checkout(items: Int): Int {
    Thread.sleep(30) // site: own
    return patiently { items * 3 } // site: inlined
}

fun main() {
    println("ready")
    while (true) {
        val line = readlnOrNull() ?: return
        checkout(2)
        println(line)
    }
}
