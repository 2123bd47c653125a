fn main() {
    clforge::link();
}
