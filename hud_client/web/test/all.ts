import "./prediction.test";
import "./session.test";
