inline fun <T> patiently(step: () -> T): T {
    Thread.sleep(30)
    return step()
}
