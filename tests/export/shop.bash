# serve_the_shop: writes shop.scene as the raw directory `run`.
serve_the_shop() {
    sed -E 's/^[0-9]+\b/&000000/' "$ROOT/tests/export/shop.scene" | scene run
}
