const char *program =
    "__kernel void quoted(__global float *out) {\n"
    "    out[32 * get_global_id(0)] = 0;\n"
    "}\n";
