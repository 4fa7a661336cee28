import { Module } from '@nestjs/common';
import { GreetingsUnit } from './greetings.unit.js';

@Module({ providers: [GreetingsUnit] })
export default class Plugin {}
