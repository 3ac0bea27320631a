// Takes pairs of a plug-in and its function. Loads, runs and unloads each, and prints its address.
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
    for (int index = 1; index + 1 < argc; index += 2) {
        void* plugin = dlopen(argv[index], RTLD_NOW);
        void (*work)(long) = (void (*)(long))dlsym(plugin, argv[index + 1]);
        printf("%p\n", (void*)work);
        work(60);
        dlclose(plugin);
    }
    return 0;
}
