/* A program's entry. It is apart from runtime.c because a DLL has no `main`. */
typedef void (*Constructor)(void);

__attribute__((section(".CRT$XCA"))) const Constructor first_constructor = 0;
__attribute__((section(".CRT$XCZ"))) const Constructor last_constructor = 0;

void _initterm(const Constructor *, const Constructor *);
int main(int, char **);
void exit(int);

void mainCRTStartup(void) {
    _initterm(&first_constructor, &last_constructor);
    /* Rust asks the system for the arguments. */
    exit(main(0, 0));
}
