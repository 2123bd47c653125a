/* Keeps Wine's desktop running until its input ends. Otherwise the first program that needs one
   starts it, and the desktop then holds that program's pipes open for good. */
#include <stdio.h>
#include <windows.h>

int main(void) {
    GetDesktopWindow();
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF) {}
}
