/* Finds the program that the user named. */
#pragma once

#include "diagnose/session.h"

/* Fills in `session->request`, if the mode has a program. False if it was not found. */
bool program_find(struct session *session, struct error *error);
