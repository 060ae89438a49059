#include "src/cli/commands.hpp"

int main(int argc, char** argv) { return graphbsp::graphbsp_main({argv + 1, argv + argc}); }
